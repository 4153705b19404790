# `cmake --install`: the libraries as built, with the generator and the shipped kernels as sources.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/limen")
set(data "${CMAKE_INSTALL_DATADIR}/limen")

# Each optional component has a file of its own, so that only those who ask for it need what it needs.
set(components "")
foreach(library IN LISTS libraries)
  string(REGEX REPLACE "^limen_" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  if(name MATCHES "^(blas|io|mpi)$")
    list(APPEND components ${name})
  else()
    set(name core)
  endif()
  install(TARGETS ${library} EXPORT limen_${name} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endforeach()
foreach(name core ${components})
  install(EXPORT limen_${name} NAMESPACE limen:: DESTINATION "${package}")
endforeach()

install(DIRECTORY include/limen TYPE INCLUDE)
install(DIRECTORY codegen generated templates DESTINATION "${data}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY cmake/kernels DESTINATION "${data}/cmake")
install(FILES cmake/LimenCompiler.cmake cmake/LimenComponents.cmake cmake/LimenFail.cmake
              cmake/LimenGenerator.cmake
              cmake/LimenGpuLanguage.cmake cmake/LimenKernels.cmake cmake/LimenTargets.cmake
        DESTINATION "${data}/cmake")
install(FILES LICENSE DESTINATION "${data}")

set(gpu_compiler "${CMAKE_${LIMEN_GPU_LANGUAGE}_COMPILER}")
set(gpu_architectures "${CMAKE_${LIMEN_GPU_LANGUAGE}_ARCHITECTURES}")
configure_package_config_file(cmake/LimenInstalled.cmake.in package/limenConfig.cmake
                              INSTALL_DESTINATION "${package}" PATH_VARS data
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES "${PROJECT_BINARY_DIR}/package/limenConfig.cmake" cmake/limenConfigVersion.cmake
        DESTINATION "${package}")
