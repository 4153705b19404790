# Functions that turn generated kernels into libraries.

function(_limen_add_kernel_library target folder)
  set(sources "")
  foreach(kernel IN LISTS ARGN)
    list(APPEND sources "${folder}/${kernel}.cpp" "${folder}/${kernel}.cu")
  endforeach()
  _limen_add_library(${target} ${sources})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC limen::limen)
endfunction()

# Declares limen::<Name> for each kernel in `folder`, built on demand and without Python.
function(limen_add_committed_kernels folder)
  file(GLOB headers CONFIGURE_DEPENDS "${folder}/*.hpp")
  foreach(header IN LISTS headers)
    cmake_path(GET header STEM kernel)
    _limen_add_kernel_library(limen_${kernel} "${folder}" ${kernel})
    set_target_properties(limen_${kernel} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_library(limen::${kernel} ALIAS limen_${kernel})
    # A scheme's header includes those of its kernels.
    file(STRINGS "${header}" members REGEX "^#include \"[^/]+\\.hpp\"")
    list(TRANSFORM members REPLACE "^#include \"(.+)\\.hpp\"" "limen::\\1")
    target_link_libraries(limen_${kernel} PUBLIC ${members})
  endforeach()
endfunction()

# Builds nothing but the generated sources of every limen_add_kernels, as linters need them.
add_custom_target(limen_generate)

find_program(LIMEN_PYTHON NAMES python3 python HINTS "${PROJECT_SOURCE_DIR}/.venv/bin"
             DOC "Python with SymPy and Jinja2, to run the generator")

# The command line of the generator that belongs to this runtime.
function(_limen_generator result)
  if(NOT LIMEN_PYTHON)
    message(FATAL_ERROR "Generating kernels needs Python: set LIMEN_PYTHON.")
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  # -B keeps bytecode out of the source tree.
  set(${result} "${CMAKE_COMMAND}" -E env --modify "PYTHONPATH=path_list_prepend:${root}/codegen"
                "${LIMEN_PYTHON}" -B -m limen PARENT_SCOPE)
endfunction()

function(_limen_json_list result json key)
  set(items "")
  string(JSON count LENGTH "${json}" ${key})
  foreach(index RANGE ${count})
    if(index LESS count)
      string(JSON item GET "${json}" ${key} ${index})
      list(APPEND items "${item}")
    endif()
  endforeach()
  set(${result} "${items}" PARENT_SCOPE)
endfunction()

# Sets `result` to the output of `limen list`. Importing SymPy takes a second, so the answer is
# kept in `file` for as long as none of its inputs changes.
function(_limen_list_specs result file)
  if(EXISTS "${file}")
    file(READ "${file}" listing)
    _limen_json_list(inputs "${listing}" inputs)
    set(current TRUE)
    foreach(input IN LISTS inputs)
      if("${input}" IS_NEWER_THAN "${file}")
        set(current FALSE)
      endif()
    endforeach()
  else()
    set(current FALSE)
  endif()
  if(NOT current)
    _limen_generator(generator)
    execute_process(COMMAND ${generator} list ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                    OUTPUT_VARIABLE listing ERROR_VARIABLE error RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "limen cannot read ${ARGN}:\n${error}")
    endif()
    file(WRITE "${file}" "${listing}")
  endif()
  set(${result} "${listing}" PARENT_SCOPE)
endfunction()

# limen_add_kernels(<target> SPEC <file.py or module>...)
#
# Declares a static library of the specs' kernels, generated into the build tree. Configuring only
# learns their names. The build generates them again when a spec, a module that it imports or the
# generator changes, and compiles only those whose text changed.
function(limen_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" SPEC)
  if(NOT arg_SPEC OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: limen_add_kernels(<target> SPEC <file.py or module>...)")
  endif()
  set(home "${CMAKE_CURRENT_BINARY_DIR}/${target}.limen")
  set(folder "${home}/generated")

  string(MD5 specs_id "${arg_SPEC}")
  _limen_list_specs(listing "${home}/${specs_id}.json" ${arg_SPEC})
  _limen_json_list(kernels "${listing}" kernels)
  _limen_json_list(inputs "${listing}" inputs)
  if(NOT kernels)
    message(FATAL_ERROR "limen_add_kernels(${target}): no kernel in ${arg_SPEC}.")
  endif()
  # An edit may add a kernel or an import, which only configuring again can learn.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  set(files "")
  foreach(kernel IN LISTS kernels)
    list(APPEND files "${folder}/${kernel}.hpp" "${folder}/${kernel}.cpp" "${folder}/${kernel}.cu")
  endforeach()
  _limen_generator(generator)
  add_custom_command(
    OUTPUT "${home}/stamp"
    BYPRODUCTS ${files}
    COMMAND ${generator} generate ${arg_SPEC} -o "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${home}/stamp"
    DEPENDS ${inputs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating the kernels of ${target}"
    VERBATIM)
  add_custom_target(${target}_generate DEPENDS "${home}/stamp")
  add_dependencies(limen_generate ${target}_generate)

  _limen_add_kernel_library(${target} "${folder}" ${kernels})
  add_dependencies(${target} ${target}_generate)
endfunction()
