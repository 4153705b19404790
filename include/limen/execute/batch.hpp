// The tables from which one launch serves many blocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <limen/execute/work.hpp>

namespace limen::detail {

/// Counts, over all objects, so that no two states of anything share a number.
std::uint64_t new_revision();

template <class Backend>
struct Batch {
  struct Tables {
    Buffer<std::byte, Backend> works;
    Buffer<Owner, Backend> owners;
    Rows rows = Rows::strided;
  };
  /// A block as it was when the tables were made.
  struct Stamp {
    std::weak_ptr<BlockState> owner;  ///< Keeps the address from being used again.
    const BlockState* block;
    std::uint64_t revision;
    int outer_depth;
    bool odd;
  };

  Buffer<std::byte, Backend> jobs;  ///< One per block, and then those of the other parity.
  std::array<Tables, 3> parts;
  std::vector<Stamp> stamps;
  std::vector<std::string> fields;
  std::uint64_t kernel_revision = 0;
  std::uint64_t revision = new_revision();
};

/// The sets of blocks that a kernel has been prepared for.
template <class Backend>
class Batches {
 public:
  struct Found {
    const Batch<Backend>* batch;
    std::size_t first_job;
  };

  /// Replaces the batch of the same blocks. Throws if a block is given twice.
  void insert(const Facts& facts, Batch<Backend> batch, Blocks<Backend> blocks, FieldNames fields,
              std::uint64_t kernel_revision);
  /// Throws unless there is a batch of just these blocks that is still right.
  [[nodiscard]] Found find(const Facts& facts, Blocks<Backend> blocks, FieldNames fields,
                           std::uint64_t kernel_revision) const;
  [[nodiscard]] bool has(const Facts& facts, Blocks<Backend> blocks, FieldNames fields,
                         std::uint64_t kernel_revision) const;

 private:
  std::vector<Batch<Backend>> batches_;
};

template <class Backend, class T>
Buffer<std::byte, Backend> as_table(const std::vector<T>& rows) {
  const auto bytes = std::as_bytes(std::span(rows));
  Buffer<std::byte, Backend> table(bytes.size());
  if (!bytes.empty()) copy(table.data(), bytes.data(), bytes.size());
  return table;
}

}  // namespace limen::detail
