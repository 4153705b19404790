// A boundary's lists and payloads, block by block.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <limen/execute/any_boundary.hpp>
#include <limen/execute/batch.hpp>
#include <limen/execute/executor.hpp>

namespace limen::detail {

template <class Backend>
struct Binding {
  std::weak_ptr<BlockState> owner;  ///< Keeps the address from being used again.
  const BlockState* block;
  LinkList<Backend> list;
  Buffer<std::byte, Backend> payload_memory{};
  PayloadArrays payloads{};
  Buffer<Labelled, Backend> bodies{};
  std::uint32_t body_count = 1;
  std::uint64_t list_revision = new_revision();
  /// Why the block's wide form has no list, or stale payloads; empty if all is well.
  std::string why_narrow{};
  std::array<std::vector<std::uint64_t>, 3> landmarks{};  ///< By Part, on the CPU.
};

template <class Backend>
class Bindings {
 public:
  using MakeList = std::function<LinkList<Backend>(const ListRule&)>;

  explicit Bindings(const Facts& facts) : facts_(&facts) {}

  /// Changes whenever a list or its payloads move in memory.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  /// Throws if the block was never bound.
  [[nodiscard]] const Binding<Backend>& of(const BlockState& block) const;
  [[nodiscard]] Overhang overhang(const BlockState& block) const {
    return of(block).list.overhang();
  }
  [[nodiscard]] static Rows rows(const BlockState& /*block*/, Part /*part*/, Rows rows,
                                 std::size_t /*blocks*/ = 1) {
    return rows;
  }
  [[nodiscard]] static Heading heading(const BlockState& /*block*/, Part /*part*/) {
    return Heading::any;
  }
  void cut(const BlockState& block, Part part, Rows /*rows*/,
           Callback<const ListRange&> visit) const {
    visit(range(block, part));
  }
  [[nodiscard]] ListRange range(const BlockState& block, Part part) const;

  // These change nothing themselves.
  [[nodiscard]] Change bind(const Block<Backend>& block, FieldNames fields,
                            const MakeList& make_list, const PayloadSource& payload,
                            const MakeList& make_wide_list = {});
  [[nodiscard]] Change update(const BlockState& block, const PayloadSource& payload,
                              bool with_halo);
  [[nodiscard]] Change label(const BlockState& block, const std::function<int(Link)>& body);

  /// Gives each entry a payload of its own, if they share one.
  PayloadArrays payloads_per_entry(const BlockState& block);

  /// How to measure the block's list: by body, or all as one.
  [[nodiscard]] Tally tally(const BlockState& block, bool by_body) const;

 private:
  [[nodiscard]] std::size_t position(const BlockState& block) const;
  [[nodiscard]] bool has(const BlockState& block) const;
  Binding<Backend>& mutable_of(const BlockState& block);
  Binding<Backend> make_binding(const Block<Backend>& block, FieldNames fields,
                                const MakeList& make_list, const PayloadSource& payload);
  void insert(Binding<Backend> binding);
  static void set_why_narrow(Binding<Backend>& binding, const std::string& why);
  [[nodiscard]] Change new_payloads(Binding<Backend>& binding, const PayloadSource& payload,
                                    bool per_entry);

  const Facts* facts_;
  std::vector<Binding<Backend>> bindings_;  ///< By the block's address.
  std::uint64_t revision_ = 0;
};

}  // namespace limen::detail
