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

# Writes joined/<name>, which includes some files, and sets `result` to its path.
function(_limen_join result name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  string(CONCAT text ${lines})
  set(${result} "${CMAKE_CURRENT_BINARY_DIR}/joined/${name}")
  file(CONFIGURE OUTPUT "${${result}}" CONTENT "${text}" @ONLY)
  return(PROPAGATE ${result})
endfunction()

# limen_add_layers(<name> FOLDERS <folder>...) declares limen::<name> from folders of src/.
function(limen_add_layers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FOLDERS)
  set(sources "")
  foreach(folder IN LISTS arg_FOLDERS)
    file(GLOB found CONFIGURE_DEPENDS "src/${folder}/*.cpp" "src/${folder}/*.cu")
    list(APPEND sources ${found})
  endforeach()

  # Most of a file's time goes into its headers. Only one who edits them wants the files apart.
  set(join OFF)
  if(LIMEN_JOIN_SOURCES OR NOT LIMEN_BUILD_TESTS)
    set(join ON)
  endif()
  set(gpu_loops ${sources})
  list(FILTER gpu_loops INCLUDE REGEX "\\.cu$")
  if(join AND gpu_loops)
    # The .cpp beside a .cu file defines loops that the other files must not instantiate for a GPU.
    list(TRANSFORM gpu_loops REPLACE "cu$" cpp OUTPUT_VARIABLE cpu_loops)
    list(REMOVE_ITEM sources ${cpu_loops} ${gpu_loops})
    _limen_join(cpu ${name}_loops.cpp ${cpu_loops})
    _limen_join(gpu ${name}_loops.cu ${gpu_loops})
    set_source_files_properties("${cpu}" "${gpu}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    list(APPEND sources "${cpu}" "${gpu}")
  endif()

  _limen_add_library(limen_${name} ${sources})
  set_target_properties(limen_${name} PROPERTIES UNITY_BUILD ${join} UNITY_BUILD_BATCH_SIZE 12)
  add_library(limen::${name} ALIAS limen_${name})
endfunction()

# limen_add_program(<name> SOURCES <file>... [LIBRARIES <target>...])
function(limen_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name})
  limen_target_sources(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()

# limen_add_headers(<name> HEADERS <header>... LIBRARIES <target>... [OPTIONS <flag>...])
#
# Precompiles headers under LIMEN_JOIN_SOURCES, for targets that have the same flags.
function(limen_add_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
  if(NOT LIMEN_JOIN_SOURCES OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  set(source "${PROJECT_BINARY_DIR}/joined/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL)
  limen_target_sources(${name} "${source}")
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  list(TRANSFORM arg_HEADERS REPLACE "^<(.*)>$" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
endfunction()

function(limen_reuse_headers target headers)
  if(TARGET ${headers})
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# Adds every subfolder of `parent` that has a CMakeLists.txt, in alphabetical order.
function(limen_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS "${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
