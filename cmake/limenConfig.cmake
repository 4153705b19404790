# find_package(limen) on the sources, in a wheel or a checkout: they become part of the build.

if(NOT TARGET limen::limen)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/.." "${CMAKE_BINARY_DIR}/_limen")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/LimenComponents.cmake")
