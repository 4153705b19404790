limen_add_example(own_solver SOURCES main.cpp solver.cu
                  LIBRARIES limen::DirichletWall2D limen::Neumann2D limen::Robin2D)
