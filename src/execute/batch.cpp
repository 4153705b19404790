// Keeps the tables of prepared launches, and knows when they are outdated.
#include <limen/execute/batch.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace limen::detail {

namespace {

template <class Backend>
bool serves(const Batch<Backend>& batch, Blocks<Backend> blocks) {
  return std::ranges::equal(batch.stamps, blocks,
                            [](const auto& stamp, const Block<Backend>& block) {
                              return stamp.block == block.state().get();
                            });
}

template <class Stamp>
bool is_flipped(const Stamp& stamp) {
  return stamp.odd != stamp.block->odd;
}

template <class Backend>
std::string why_outdated(const Batch<Backend>& batch, const Facts& facts, FieldNames fields,
                         std::uint64_t kernel_revision) {
  if (batch.kernel_revision != kernel_revision) return "its lists or its outer width have changed";
  if (!std::ranges::equal(batch.fields, fields,
                          [](const auto& a, const auto* b) { return a == *b; }))
    return "its fields have changed";
  for (const auto& stamp : batch.stamps) {
    const BlockState& block = *stamp.block;
    if (stamp.revision != block.revision) return "a field of " + block.label() + " has moved";
    if (facts.traits.kind == Kind::sweep && stamp.outer_depth != block.outer_depth)
      return "a boundary has widened the outer part of " + block.label();
    if (is_flipped(stamp) != is_flipped(batch.stamps[0]))
      return block.label() + " is out of step with the first";
  }
  return {};
}

}  // namespace

std::uint64_t new_revision() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

template <class Backend>
void Batches<Backend>::insert(const Facts& facts, Batch<Backend> batch, Blocks<Backend> blocks,
                              FieldNames fields, std::uint64_t kernel_revision) {
  std::vector<const BlockState*> states;
  for (const Block<Backend>& block : blocks) {
    const BlockState& state = *states.emplace_back(block.state().get());
    batch.stamps.push_back({block.state(), &state, state.revision, state.outer_depth, state.odd});
  }
  std::ranges::sort(states);
  if (const auto twice = std::ranges::adjacent_find(states); twice != states.end()) {
    refuse(facts, (*twice)->label() + " is given twice");
  }
  for (const std::string* field : fields) batch.fields.push_back(*field);
  batch.kernel_revision = kernel_revision;

  std::erase_if(batches_, [&](const Batch<Backend>& old) {
    return serves(old, blocks) ||
           std::ranges::any_of(old.stamps, [](const auto& stamp) { return stamp.owner.expired(); });
  });
  batches_.push_back(std::move(batch));
}

template <class Backend>
Batches<Backend>::Found Batches<Backend>::find(const Facts& facts, Blocks<Backend> blocks,
                                               FieldNames fields,
                                               std::uint64_t kernel_revision) const {
  const auto batch =
      std::ranges::find_if(batches_, [&](const auto& each) { return serves(each, blocks); });
  if (batch == batches_.end())
    refuse(facts, "call prepare with these blocks before a launch over them");
  const std::string cause = why_outdated(*batch, facts, fields, kernel_revision);
  if (!cause.empty()) refuse(facts, cause + "; call prepare again");
  return {&*batch, is_flipped(batch->stamps[0]) ? blocks.size() : 0};
}

template <class Backend>
bool Batches<Backend>::has(const Facts& facts, Blocks<Backend> blocks, FieldNames fields,
                           std::uint64_t kernel_revision) const {
  return std::ranges::any_of(batches_, [&](const auto& each) {
    return serves(each, blocks) && why_outdated(each, facts, fields, kernel_revision).empty();
  });
}

template class Batches<Cpu>;
#if LIMEN_HAS_GPU
template class Batches<Gpu>;
#endif

}  // namespace limen::detail
