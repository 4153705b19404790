// What boundaries and cell lists do whatever their kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <limen/execute/launcher.hpp>

namespace limen::detail {

/// Asks for the payloads of `count` links, from the one at index `first` on.
struct PayloadRequest {
  std::size_t first;
  std::size_t count;
  const Link* links;  ///< Only for a source that is neither uniform nor counted.
  /// Of the kernel's Real. Number n of link k belongs at `n * stride + k`.
  void* numbers;
  std::size_t stride;
};

/// Where payloads come from: one for all, a range of `count`, or else a function of the link.
struct PayloadSource {
  std::function<void(const PayloadRequest&)> write;  ///< Empty for a kernel without a payload.
  bool uniform = false;
  std::optional<std::size_t> count;
};

/// What is left to do of a call, once nothing can refuse it.
using Change = std::function<void()>;

/// Where the payload starts in a record. Throws unless it is `with_payload`, or not, as said.
std::size_t payload_offset(const Facts& facts, std::size_t record_size, bool with_payload);

template <class Backend>
class AnyBoundary : public ListLauncher<Backend> {
 public:
  [[nodiscard]] std::vector<Link> links(const Block<Backend>& block) const;
  [[nodiscard]] std::int64_t entry_count(const Block<Backend>& block, Part part = Part::all) const;

  /// Says which body, counted from 0, each link of the current list belongs to.
  void label(const Block<Backend>& block, const std::function<int(Link)>& body);
  void label(const Domain<Backend>& domain, const std::function<int(Link)>& body);

 protected:
  using Predicate = std::function<bool(Cell)>;

  AnyBoundary(const AnyKernel<Backend, ListRange>& kernel, AnyArguments arguments);

  using ChangeOf = std::function<Change(const Block<Backend>&, std::size_t)>;
  /// Changes all blocks of all ranks, or none.
  static void change_all(const Domain<Backend>& domain, const ChangeOf& change_of);

  // As Boundary::bind. Only a change to all blocks may serve their halos too, as each halo must
  // agree with the blocks around it.
  [[nodiscard]] Change bind_links(const Block<Backend>& block, const Flags<Backend>& flags,
                                  const Selection& selection, const PayloadSource& payload,
                                  bool with_halo);
  [[nodiscard]] Change bind_links(const Block<Backend>& block, const Predicate& is_boundary,
                                  const PayloadSource& payload, bool with_halo);
  [[nodiscard]] Change bind_records(const Block<Backend>& block, const Records& records,
                                    const PayloadSource& payload);

  // As CellList::bind.
  [[nodiscard]] Change bind_cells(const Block<Backend>& block, const Flags<Backend>& flags,
                                  const AnyOf& cells, const PayloadSource& payload);
  [[nodiscard]] Change bind_cells(const Block<Backend>& block, const Predicate& is_listed,
                                  const PayloadSource& payload);
  [[nodiscard]] Change bind_cells(const Block<Backend>& block, std::span<const Cell> cells,
                                  const PayloadSource& payload);

  [[nodiscard]] Change update_payloads(const Block<Backend>& block, const PayloadSource& payload,
                                       bool with_halo);
  PayloadArrays payloads_per_entry(const Block<Backend>& block);
  [[nodiscard]] const Entries& entries(const Block<Backend>& block) const;
};

}  // namespace limen::detail
