// The ranks of a test program, which may have been started by mpirun.
#pragma once

#include <limen/domain/ranks.hpp>

#if LIMEN_TEST_MPI
#include <limen/domain/mpi.hpp>
#endif

namespace limen::test {

inline const Ranks& all_ranks() {
#if LIMEN_TEST_MPI
  static const Mpi mpi;
  return mpi.world();
#else
  static const Ranks alone;
  return alone;
#endif
}

}  // namespace limen::test
