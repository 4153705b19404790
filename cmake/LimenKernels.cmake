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
  endforeach()
endfunction()
