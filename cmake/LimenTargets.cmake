# Functions that declare limen's libraries and programs.

# Adds sources to a target, with limen's flags. The GPU compiler takes .cu files; where there is
# none, they are plain C++. They and all that they include are C++20, as far as nvcc 13.0 goes.
function(limen_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE limen::options)
  target_compile_features(${target} PRIVATE cxx_std_23)
  set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)

  set(gpu_sources ${ARGN})
  list(FILTER gpu_sources INCLUDE REGEX "\\.cu$")
  set(language CXX)
  if(LIMEN_GPU_LANGUAGE)
    set(language ${LIMEN_GPU_LANGUAGE})
    set_target_properties(${target} PROPERTIES ${language}_STANDARD 20)
  endif()
  set_source_files_properties(${gpu_sources} PROPERTIES LANGUAGE ${language})
endfunction()

# Declares a static library from sources whose .cu files are needed only with a GPU.
function(_limen_add_library target)
  set(sources ${ARGN})
  if(NOT LIMEN_GPU_LANGUAGE)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  add_library(${target} STATIC)
  limen_target_sources(${target} ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT limen_IS_TOP_LEVEL)  # a solver's unity build would compile all kernels again after each edit
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  endif()
  # CMake's default, no build type, would leave a solver's kernels unoptimised.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
endfunction()

# limen_add_layers(<name> FOLDERS <folder>...) declares limen::<name> from folders of src/.
function(limen_add_layers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FOLDERS)
  set(sources "")
  foreach(folder IN LISTS arg_FOLDERS)
    file(GLOB found CONFIGURE_DEPENDS "src/${folder}/*.cpp" "src/${folder}/*.cu")
    list(APPEND sources ${found})
  endforeach()
  _limen_add_library(limen_${name} ${sources})
  add_library(limen::${name} ALIAS limen_${name})
endfunction()

# limen_add_program(<name> SOURCES <file>... [LIBRARIES <target>...])
function(limen_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name})
  limen_target_sources(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()

# Adds every subfolder of `parent` that has a CMakeLists.txt, in alphabetical order.
function(limen_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS "${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
