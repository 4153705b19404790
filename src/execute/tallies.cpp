// Brings totals back from a block, and joins those of all ranks.
#include <limen/execute/tallies.hpp>

#include <algorithm>
#include <type_traits>

namespace limen::detail {

template <class Backend>
void Tallies<Backend>::add(Tally tally, int count, Callback<const Tally&> measure,
                           StreamView<Backend> stream, std::vector<Total>& totals) {
  const std::size_t per_copy = tally.body_count * static_cast<std::size_t>(count);
  totals.resize(std::max(totals.size(), per_copy));
  if (tally.copies == 0) return;

  std::vector<Total> copies(tally.copies * per_copy);
  const std::size_t staged = std::is_same_v<Backend, Gpu> ? copies.size() : 0;
  if (memory_.size() < staged) memory_ = Buffer<Total, Backend>(staged);
  tally.totals = staged > 0 ? memory_.data() : copies.data();
  copy(memory_.data(), copies.data(), staged, stream);
  measure(tally);
  copy(copies.data(), memory_.data(), staged, stream);
  stream.synchronize();
  for (std::size_t k = 0; k < copies.size(); ++k) totals[k % per_copy].add(copies[k]);
}

void join(const Ranks& ranks, std::vector<Total>& totals) {
  totals.resize(ranks.largest(totals.size()));
  std::vector<ExactSum> sums;
  std::vector<std::uint64_t> extremes;
  for (const Total& own : totals) {
    sums.push_back(own.sum);
    extremes.push_back(own.extreme);
  }
  total(ranks, sums);
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k].sum = sums[k];

  ranks.raise(extremes);
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k].raise(extremes[k]);
}

template class Tallies<Cpu>;
#if LIMEN_HAS_GPU
template class Tallies<Gpu>;
#endif

}  // namespace limen::detail
