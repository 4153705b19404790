// Binds a boundary to blocks, and keeps its payloads and labels.
#include <limen/execute/bindings.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/execute/batch.hpp>
#include <limen/execute/cpu_runs.hpp>
#include <limen/execute/memory_site.hpp>
#include <limen/grid/staging.hpp>

#include "list_rule.hpp"

namespace limen::detail {

namespace {

constexpr int most_bodies = 1 << 20;
constexpr const char* own_links_only =
    "has links or payloads for a block's own cells only, as they were not set on the whole domain";

/// Even a short list is shared, as its cells lie in the caches of the threads that swept them;
/// but not on a block so small that one thread sweeps it.
std::uint32_t entries_per_cpu_unit(const Facts& facts, const Geometry& geometry,
                                   std::uint32_t entries) {
  int components = 0;
  for (const SlotFacts& slot : facts.slots) components += slot.use.components;
  if (geometry.interior().count() * components < 1 << 14) return entries + 1;
  return std::clamp(entries / static_cast<std::uint32_t>(thread_count()) + 1, 128U, 2048U);
}

void check_fields(const Facts& facts, FieldNames fields, const BlockState& block,
                  Overhang overhang) {
  std::vector<SlotAddress> slots(fields.size());
  std::vector<std::int64_t> places(fields.size() * most_directions);
  locate(facts, fields, block, block.odd, overhang, slots.data(), places.data());
}

/// The payloads by number and then by entry. Where links may share one, it gets their mean.
template <class Real, class Backend>
std::vector<Real> entry_payloads(const LinkList<Backend>& list, const Traits& traits,
                                 const PayloadSource& payload) {
  const auto numbers = static_cast<std::size_t>(traits.payloads);
  const std::size_t entries = list.entries().size();
  const bool shared =
      traits.kind == Kind::mean || (traits.kind == Kind::cell && list.has_records());
  const bool located = !payload.uniform && !payload.count;
  const bool in_order = !shared && !list.has_records();
  std::vector<Real> values(numbers * entries);
  if (in_order && !located) {
    payload.write({0, entries, nullptr, values.data(), entries});
    return values;
  }

  std::vector<Mean<double>> means(shared ? values.size() : 0);
  std::vector<int> counts(shared ? entries : 0);
  std::vector<Real> given(numbers * LinkBatch::most);
  const auto take = [&](const LinkBatch& batch) {
    const Link* const links = batch.links.begin();
    if (in_order)
      return payload.write({batch.first, batch.size, links, values.data() + batch.first, entries});
    payload.write({batch.first, batch.size, links, given.data(), LinkBatch::most});
    for (std::size_t k = 0; k < batch.size; ++k) {
      const std::uint32_t entry = batch.entries[k];
      for (std::size_t n = 0, at = entry; n < numbers; ++n, at += entries) {
        const Real value = given[n * LinkBatch::most + k];
        if (shared) means[at].add(value, counts[entry] == 0);
        values[at] = shared ? static_cast<Real>(means[at].of(counts[entry] + 1)) : value;
      }
      if (shared) ++counts[entry];
    }
  };
  list.for_each_batch(located, Callback<const LinkBatch&>(take));
  return values;
}

template <class Real>
std::vector<Real> one_payload(const Traits& traits, const PayloadSource& payload) {
  std::vector<Real> values(static_cast<std::size_t>(traits.payloads));
  payload.write({0, 1, nullptr, values.data(), 1});
  return values;
}

}  // namespace

std::size_t payload_offset(const Facts& facts, std::size_t record_size, bool with_payload) {
  const auto numbers = static_cast<std::size_t>(with_payload ? facts.traits.payloads : 0);
  const auto bytes = static_cast<std::size_t>(numbers > 0 ? facts.real_bytes : 4);
  const std::size_t header =
      sizeof(std::int32_t) * static_cast<std::size_t>(facts.traits.dimensions + 1);
  const std::size_t offset = (header + bytes - 1) / bytes * bytes;
  if (record_size != offset + numbers * bytes) {
    refuse(facts, "a record has " + std::to_string(record_size) +
                      " bytes, but its cell, direction and payload of " + std::to_string(numbers) +
                      " numbers take " + std::to_string(offset + numbers * bytes));
  }
  return offset;
}

template <class Backend>
std::size_t Bindings<Backend>::position(const BlockState& block) const {
  return static_cast<std::size_t>(
      std::ranges::lower_bound(bindings_, &block, {}, &Binding<Backend>::block) -
      bindings_.begin());
}

template <class Backend>
bool Bindings<Backend>::has(const BlockState& block) const {
  const std::size_t at = position(block);
  return at < bindings_.size() && bindings_[at].block == &block;
}

template <class Backend>
const Binding<Backend>& Bindings<Backend>::of(const BlockState& block) const {
  if (!has(block)) refuse(*facts_, block.label() + " was never bound; call bind first");
  return bindings_[position(block)];
}

template <class Backend>
Binding<Backend>& Bindings<Backend>::mutable_of(const BlockState& block) {
  return bindings_[static_cast<std::size_t>(&of(block) - bindings_.data())];
}

template <class Backend>
ListRange Bindings<Backend>::range(const BlockState& block, Part part) const {
  const Binding<Backend>& binding = of(block);
  const Entries& entries = binding.list.entries();
  const std::uint32_t count = entries.end(part) - entries.begin(part);
  const std::uint32_t per_unit = std::is_same_v<Backend, Gpu>
                                     ? static_cast<std::uint32_t>(facts_->traits.threads)
                                     : entries_per_cpu_unit(*facts_, block.geometry, count);
  const std::vector<std::uint64_t>& landmarks = binding.landmarks[std::to_underlying(part)];
  return {binding.payloads,
          entries.begin(part),
          entries.end(part),
          per_unit,
          0,
          (count + per_unit - 1) / per_unit,
          entries,
          landmarks.data(),
          static_cast<std::uint32_t>(landmarks.size())};
}

template <class Backend>
Binding<Backend> Bindings<Backend>::make_binding(const Block<Backend>& block, FieldNames fields,
                                                 const MakeList& make_list,
                                                 const PayloadSource& payload) {
  const BlockState& state = *block.state();
  check_fields(*facts_, fields, state, {});
  const auto named_list = [&] {
    try {
      return make_list(list_rule(*facts_, fields, state));
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      refuse(*facts_, "on " + state.label() + ", " + error.what());
    }
  };
  Binding<Backend> binding{block.state(), &state, named_list()};
  check_fields(*facts_, fields, state, binding.list.overhang());
  new_payloads(binding, payload, false)();
  if constexpr (std::is_same_v<Backend, Cpu>) {
    binding.list.count_like(state.find(*fields[0]).stride);
    for (const Part part : {Part::all, Part::inner, Part::outer})
      binding.landmarks[std::to_underlying(part)] = landmarks_of(binding.list.entries(), part);
  }
  return binding;
}

template <class Backend>
void Bindings<Backend>::insert(Binding<Backend> binding) {
  const auto at = static_cast<std::ptrdiff_t>(position(*binding.block));
  bindings_.insert(bindings_.begin() + at, std::move(binding));
}

template <class Backend>
Change Bindings<Backend>::bind(const Block<Backend>& block, FieldNames fields,
                               const MakeList& make_list, const PayloadSource& payload,
                               const MakeList& make_wide_list) {
  BlockState& state = *block.state();
  const auto made = std::make_shared<std::vector<Binding<Backend>>>();
  made->push_back(make_binding(block, fields, make_list, payload));
  if (state.wide && (!make_wide_list || payload.count)) {
    made->front().why_narrow = own_links_only;
  } else if (state.wide) {
    try {
      made->push_back(make_binding(block.wide(), fields, make_wide_list, payload));
    } catch (const Error& error) {
      made->front().why_narrow = std::string("has no list for the halo (") + error.what() + ")";
    }
  }

  return [this, &state, made] {
    std::erase_if(bindings_, [&](const auto& old) {
      return old.block == &state || old.block == state.wide.get() || old.owner.expired();
    });
    for (Binding<Backend>& binding : *made) insert(std::move(binding));
    state.outer_depth = std::max(state.outer_depth, outer_depth(*facts_));
    revision_ = new_revision();
  };
}

template <class Backend>
void Bindings<Backend>::set_why_narrow(Binding<Backend>& binding, const std::string& why) {
  if (std::exchange(binding.why_narrow, why) != why) binding.list_revision = new_revision();
}

template <class Backend>
Change Bindings<Backend>::update(const BlockState& block, const PayloadSource& payload,
                                 bool with_halo) {
  Binding<Backend>& binding = mutable_of(block);
  Change own = new_payloads(binding, payload, binding.payloads.entry_stride != 0);
  if (!block.wide || !has(*block.wide)) return own;
  Change halo = with_halo ? update(*block.wide, payload, false) : [] {};
  return [&binding, own = std::move(own), halo = std::move(halo), with_halo] {
    own();
    halo();
    set_why_narrow(binding, with_halo ? "" : own_links_only);
  };
}

template <class Backend>
Change Bindings<Backend>::new_payloads(Binding<Backend>& binding, const PayloadSource& payload,
                                       bool per_entry) {
  const Traits& traits = facts_->traits;
  if (traits.payloads == 0) return [] {};
  if (!payload.write) refuse(*facts_, "it needs a payload for " + binding.block->label());
  if (payload.count && *payload.count != binding.list.link_count()) {
    refuse(*facts_, "it is given " + std::to_string(*payload.count) + " payloads for the " +
                        std::to_string(binding.list.link_count()) + " links of " +
                        binding.block->label());
  }

  per_entry |= !payload.uniform;
  const auto change_to = [&]<class Real>(Real /*type*/) -> Change {
    std::vector<Real> values = per_entry ? entry_payloads<Real>(binding.list, traits, payload)
                                         : one_payload<Real>(traits, payload);
    return [this, &binding, per_entry, values = std::move(values)] {
      const std::span bytes = std::as_bytes(std::span(values));
      if (bytes.size() != binding.payload_memory.size()) {
        // A binding's first payloads come before any launch knows of it.
        if (binding.payload_memory.size() > 0) revision_ = new_revision();
        binding.payload_memory = Buffer<std::byte, Backend>(bytes.size());
      }
      binding.payloads = {binding.payload_memory.data(), per_entry ? 1U : 0U,
                          per_entry ? binding.list.entries().size() : 1};
      if (!bytes.empty()) copy(binding.payloads.values, bytes.data(), bytes.size());
    };
  };
  return facts_->real_bytes == 4 ? change_to(0.0F) : change_to(0.0);
}

template <class Backend>
PayloadArrays Bindings<Backend>::payloads_per_entry(const BlockState& block) {
  Binding<Backend>& binding = mutable_of(block);
  if (block.wide) {
    // The caller may write to them at any time from now on.
    set_why_narrow(binding, own_links_only);
    if (has(*block.wide)) {
      bindings_.erase(bindings_.begin() + static_cast<std::ptrdiff_t>(position(*block.wide)));
      return payloads_per_entry(block);
    }
  }
  if (binding.payloads.entry_stride == 0) {
    const std::vector<std::byte> shared = to_host(binding.payload_memory);
    const auto bytes = static_cast<std::size_t>(facts_->real_bytes);
    const auto write = [&](const PayloadRequest& request) {
      auto* to = static_cast<std::byte*>(request.numbers);
      for (std::size_t at = 0; at < shared.size(); at += bytes, to += request.stride * bytes) {
        for (std::size_t k = 0; k < request.count; ++k)
          std::memcpy(to + k * bytes, &shared[at], bytes);
      }
    };
    new_payloads(binding, {write, true, {}}, true)();
  }
  return binding.payloads;
}

template <class Backend>
Change Bindings<Backend>::label(const BlockState& block, const std::function<int(Link)>& body) {
  Binding<Backend>& binding = mutable_of(block);
  std::vector<std::int32_t> bodies(binding.list.entries().size(), -1);
  int highest = 0;
  const auto take = [&](const LinkBatch& batch) {
    for (std::size_t k = 0; k < batch.size; ++k) {
      const int label = body(batch.links[k]);
      const int earlier = std::exchange(bodies[batch.entries[k]], label);
      if (label < 0 || label >= most_bodies) {
        refuse(*facts_, "the link to cell " + to_string(batch.links[k].cell) + " is given body " +
                            std::to_string(label) + ", but bodies count from 0 to below 2^20");
      }
      if (earlier >= 0 && earlier != label) {
        refuse(*facts_, "the links to cell " + to_string(batch.links[k].cell) +
                            " share an entry, but are given different bodies");
      }
      highest = std::max(highest, label);
    }
  };
  binding.list.for_each_batch(true, Callback<const LinkBatch&>(take));

  // A thread hands its sums over whenever the body changes, so it takes the entries by body.
  std::vector<std::uint32_t> next(static_cast<std::size_t>(highest) + 1);
  for (const std::int32_t label : bodies) ++next[static_cast<std::size_t>(label)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<Labelled> sorted(bodies.size());
  for (std::uint32_t entry = 0; entry < bodies.size(); ++entry)
    sorted[next[static_cast<std::size_t>(bodies[entry])]++] = {entry, bodies[entry]};
  return [&binding, highest, sorted = std::move(sorted)] {
    binding.bodies = to_backend<Backend>(sorted);
    binding.body_count = static_cast<std::uint32_t>(highest + 1);
  };
}

template <class Backend>
Tally Bindings<Backend>::tally(const BlockState& block, bool by_body) const {
  constexpr std::uint32_t entries_per_copy = 1024;
  const Binding<Backend>& binding = of(block);
  const std::uint32_t entries = binding.list.entries().size();
  const std::uint32_t bodies = by_body ? binding.body_count : 1;
  // The host clears and adds up every copy of every body. Each CPU thread needs one.
  const std::uint32_t most =
      std::is_same_v<Backend, Gpu>
          ? std::max(32 / bodies, 1U)
          : std::max(Tally::most_copies / bodies, static_cast<std::uint32_t>(thread_count()));
  const std::uint32_t copies = std::clamp(entries / entries_per_copy / bodies, 1U, most);
  return {.bodies = by_body ? binding.bodies.data() : nullptr,
          .body_count = bodies,
          .copies = entries == 0 ? 0 : copies,
          .period = block.geometry.own_period()};
}

template class Bindings<Cpu>;
#if LIMEN_HAS_GPU
template class Bindings<Gpu>;
#endif

}  // namespace limen::detail
