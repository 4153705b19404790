if(NOT TARGET limen::io)
  message(STATUS "limen: skipping the example wind_tunnel, which needs HDF5")
  return()
endif()
limen_add_kernels(wind_tunnel_kernels SPEC spec.py)
limen_add_example(wind_tunnel SOURCES wind_tunnel.cpp layout.cpp forces.cpp
                  LIBRARIES wind_tunnel_kernels)
