# Runs the generator that belongs to this runtime.

block()
  # A checkout and an installed package have codegen/ beside cmake/. A wheel has
  # <environment>/lib/python3.x/site-packages/limen/cpp/cmake/.
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
  if(EXISTS "${root}/codegen")
    set(packages "${root}/codegen")
    set(environment "${root}/.venv")
  else()
    cmake_path(SET packages NORMALIZE "${root}/../..")
    cmake_path(SET environment NORMALIZE "${packages}../../..")
  endif()
  set(LIMEN_PYTHON_PATH "${packages}" CACHE INTERNAL "")
  find_program(LIMEN_PYTHON NAMES python3 python HINTS "${environment}/bin"
               DOC "Python with SymPy and Jinja2, to run the generator")
endblock()

# The command line of a step that fails with `reason`.
function(_limen_failure result reason)
  set(${result} "${CMAKE_COMMAND}" "-Dreason=${reason}" -P
                "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LimenFail.cmake" PARENT_SCOPE)
endfunction()

# The command line of `limen <argument>...`.
function(_limen_command result)
  # -B keeps bytecode out of the source tree, and a safe path keeps a file such as random.py beside
  # the spec from displacing Python's own.
  set(command "${CMAKE_COMMAND}" -E env --modify "PYTHONPATH=path_list_prepend:${LIMEN_PYTHON_PATH}"
              PYTHONSAFEPATH=1 -- "${LIMEN_PYTHON}" -B -m limen ${ARGN})
  if(NOT LIMEN_PYTHON)
    _limen_failure(command "Generating kernels needs Python: set LIMEN_PYTHON.")
  endif()
  set(${result} "${command}" PARENT_SCOPE)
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

# Sets `kernels` and `inputs` to what `limen list <specs>` prints, with `data` among the inputs.
# Importing SymPy takes a second, so the answer is kept in `home` until an input changes. Build
# trees that name the same LIMEN_LISTINGS_DIR keep it there, and share it.
function(_limen_list_specs home specs data)
  _limen_command(command list ${specs})
  string(MD5 id "${command};${CMAKE_CURRENT_SOURCE_DIR}")
  if(LIMEN_LISTINGS_DIR)
    set(home "${LIMEN_LISTINGS_DIR}")
    file(LOCK "${home}/${id}.lock" GUARD FUNCTION)
  endif()
  set(file "${home}/${id}.json")
  set(current FALSE)
  if(EXISTS "${file}")
    file(READ "${file}" listing)
    _limen_json_list(inputs "${listing}" inputs)
    set(current TRUE)
    foreach(input IN LISTS inputs data)
      if("${input}" IS_NEWER_THAN "${file}")
        set(current FALSE)
      endif()
    endforeach()
  endif()
  if(NOT current)
    execute_process(COMMAND ${command} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                    OUTPUT_VARIABLE listing ERROR_VARIABLE error RESULT_VARIABLE status)
    if(error MATCHES "\nModuleNotFoundError: No module named '(sympy|jinja2)'")
      message(FATAL_ERROR "${LIMEN_PYTHON} lacks ${CMAKE_MATCH_1}, which the generator needs. "
                          "Install it, or set LIMEN_PYTHON to another Python.")
    elseif(NOT status EQUAL 0)
      # Indented text is not wrapped, so an editor can follow file:line.
      message(FATAL_ERROR "limen cannot read ${specs} with ${LIMEN_PYTHON}:\n ${error}")
    endif()
    file(WRITE "${file}" "${listing}")
  endif()
  _limen_json_list(kernels "${listing}" kernels)
  _limen_json_list(inputs "${listing}" inputs)
  list(APPEND inputs ${data})
  return(PROPAGATE kernels inputs)
endfunction()
