// Turns each way of naming a list into a call on the kernel's Bindings.
#include <limen/execute/any_boundary.hpp>

#include <utility>

#include <limen/execute/bindings.hpp>

#include "cell_list.hpp"

namespace limen::detail {

template <class Backend>
AnyBoundary<Backend>::AnyBoundary(const AnyKernel<Backend, ListRange>& kernel,
                                  AnyArguments arguments)
    : ListLauncher<Backend>(kernel, std::move(arguments), Bindings<Backend>(*kernel.facts)) {}

template <class Backend>
std::vector<Link> AnyBoundary<Backend>::links(const Block<Backend>& block) const {
  return this->planner().of(*block.state()).list.links().links;
}

template <class Backend>
const Entries& AnyBoundary<Backend>::entries(const Block<Backend>& block) const {
  return this->planner().of(*block.state()).list.entries();
}

template <class Backend>
std::int64_t AnyBoundary<Backend>::entry_count(const Block<Backend>& block, Part part) const {
  return entries(block).end(part) - entries(block).begin(part);
}

template <class Backend>
void AnyBoundary<Backend>::label(const Block<Backend>& block,
                                 const std::function<int(Link)>& body) {
  this->mutable_planner().label(*block.state(), body)();
}

template <class Backend>
void AnyBoundary<Backend>::label(const Domain<Backend>& domain,
                                 const std::function<int(Link)>& body) {
  change_all(domain, [&](const Block<Backend>& block, std::size_t /*k*/) {
    return this->mutable_planner().label(*block.state(), body);
  });
}

template <class Backend>
void AnyBoundary<Backend>::change_all(const Domain<Backend>& domain, const ChangeOf& change_of) {
  std::vector<Change> changes;
  domain.for_each_block(
      [&](const Block<Backend>& block, std::size_t k) { changes.push_back(change_of(block, k)); });
  domain.for_each_block([&](const Block<Backend>& /*block*/, std::size_t k) { changes[k](); });
}

template <class Backend>
Change AnyBoundary<Backend>::bind_links(const Block<Backend>& block, const Flags<Backend>& flags,
                                        const Selection& selection, const PayloadSource& payload,
                                        bool with_halo) {
  const auto own = [&](const ListRule& rule) {
    flags.require_cells_of(*block.state());
    return LinkList<Backend>::from_flags(flags, selection, rule);
  };
  const auto wide = [&](const ListRule& rule) {
    return LinkList<Backend>::from_flags(flags.widened(block), selection, rule);
  };
  if (!with_halo) return this->mutable_planner().bind(block, this->checked_fields(), own, payload);
  return this->mutable_planner().bind(block, this->checked_fields(), own, payload, wide);
}

template <class Backend>
Change AnyBoundary<Backend>::bind_links(const Block<Backend>& block, const Predicate& is_boundary,
                                        const PayloadSource& payload, bool with_halo) {
  Flags<Backend> flags(block);
  const Flag domain = flags.add("domain");
  const Flag boundary = flags.add("boundary");
  flags.set(domain);
  flags.set(boundary, is_boundary);
  return bind_links(block, flags, {.boundary = boundary, .domain = domain}, payload, with_halo);
}

template <class Backend>
Change AnyBoundary<Backend>::bind_records(const Block<Backend>& block, const Records& records,
                                          const PayloadSource& payload) {
  const auto make_list = [&](const ListRule& rule) {
    return LinkList<Backend>::from_records(block.geometry(), records, rule);
  };
  return this->mutable_planner().bind(block, this->checked_fields(), make_list, payload);
}

template <class Backend>
Change AnyBoundary<Backend>::bind_cells(const Block<Backend>& block, const Flags<Backend>& flags,
                                        const AnyOf& cells, const PayloadSource& payload) {
  const auto make_list = [&](const ListRule& rule) {
    flags.require_cells_of(*block.state());
    return LinkList<Backend>::from_flags(flags, {.boundary = cells, .domain = {}}, rule);
  };
  return this->mutable_planner().bind(block, this->checked_fields(), make_list, payload);
}

template <class Backend>
Change AnyBoundary<Backend>::bind_cells(const Block<Backend>& block, const Predicate& is_listed,
                                        const PayloadSource& payload) {
  Flags<Backend> flags(block);
  const Flag listed = flags.add("listed");
  flags.set(listed, is_listed);
  return bind_cells(block, flags, listed, payload);
}

template <class Backend>
Change AnyBoundary<Backend>::bind_cells(const Block<Backend>& block, std::span<const Cell> cells,
                                        const PayloadSource& payload) {
  const OwnCells own(this->facts(), block.geometry(), cells, payload);
  return bind_records(block, own.records(), own.payload);
}

template <class Backend>
Change AnyBoundary<Backend>::update_payloads(const Block<Backend>& block,
                                             const PayloadSource& payload, bool with_halo) {
  return this->mutable_planner().update(*block.state(), payload, with_halo);
}

template <class Backend>
PayloadArrays AnyBoundary<Backend>::payloads_per_entry(const Block<Backend>& block) {
  return this->mutable_planner().payloads_per_entry(*block.state());
}

template class AnyBoundary<Cpu>;
#if LIMEN_HAS_GPU
template class AnyBoundary<Gpu>;
#endif

}  // namespace limen::detail
