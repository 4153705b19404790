# Ends find_package(limen): it fails if a component that was asked for has no target.

foreach(limen_component IN LISTS limen_FIND_COMPONENTS)
  set(limen_${limen_component}_FOUND TRUE)
  if(NOT TARGET limen::${limen_component})
    set(limen_${limen_component}_FOUND FALSE)
    if(limen_FIND_REQUIRED_${limen_component})
      set(limen_FOUND FALSE)
      string(CONCAT limen_NOT_FOUND_MESSAGE "This limen has no component '${limen_component}'. "
                    "It has mpi where it finds MPI, io with HDF5 and blas with OpenBLAS.")
    endif()
  endif()
endforeach()
