// The kernel objects of a scheme, by their position in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <limen/advance/driver.hpp>

namespace limen::detail {

/// A kernel of a scheme, on one block.
struct Participant : FieldUse {
  std::vector<double> parameters{};
  std::uint64_t revision = 0;  ///< Of all the kernel's lists and payloads, or its outer width.
  std::uint64_t list_revision = 0;
  Entries entries{};
  Overhang overhang{};
  bool from_records = false;
  bool idle = true;          ///< It has no entries, here or on any block of the same domain.
  std::string why_narrow{};  ///< As in Binding.
};

/// The sweep, and then the boundaries.
using Participants = std::vector<Participant>;

template <class Backend>
struct Stepper {
  AnyScheme<Backend> scheme;
  SweepLauncher<Backend> sweep;
  std::vector<ListLauncher<Backend>> boundaries;

  [[nodiscard]] const char* name() const { return scheme.name; }
  /// Throws unless every kernel can run on the block.
  [[nodiscard]] Participants participants(const BlockState& block) const;
  [[nodiscard]] Tiles tiles(const TileRequest& request) const { return scheme.tiles(request); }
  void run_kernel(std::size_t index, const Block<Backend>& block, StreamView<Backend> stream) const;
  void run_kernel(std::size_t index, const Domain<Backend>& domain, Part part,
                  StreamView<Backend> stream) const;
  /// Makes what `run_kernel` would have to allocate on a domain of these blocks.
  void prepare(Blocks<Backend> blocks) const;
  /// From the current arrays to their `.next`, or back where a pass of `ahead` steps has gone
  /// before.
  void run_pass(const BlockState& block, int ahead, const PassShape& shape,
                StreamView<Backend> stream) const;
};

}  // namespace limen::detail
