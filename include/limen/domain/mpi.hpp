// Ranks on MPI. Link limen::mpi.
#pragma once

#include <optional>

#include <mpi.h>

#include <limen/domain/ranks.hpp>

namespace limen {

struct MpiOptions {
  /// Whether MPI takes pointers into GPU memory. By default Open MPI is asked, and others do not.
  std::optional<bool> gpu_memory{};
};

/// If a rank ends while others still need it, they end too.
class Mpi {
 public:
  /// For all processes. Unless the program has initialised MPI, this does, gives the ranks of each
  /// node its GPUs in turn, and has MPI finalised at exit.
  explicit Mpi(const MpiOptions& options = {});
  /// For a communicator of the caller, who initialises and finalises MPI and chooses the GPU.
  explicit Mpi(MPI_Comm communicator, const MpiOptions& options = {});

  [[nodiscard]] const Ranks& world() const { return ranks_; }

 private:
  Ranks ranks_;
};

}  // namespace limen
