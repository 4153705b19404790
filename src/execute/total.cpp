// Joins and reads totals, and adds to them a vector at a time.
#include <limen/execute/total.hpp>

#include <bit>
#include <limits>

#include <limen/execute/cpu_measure.hpp>

namespace limen::detail {

void Total::add(const Total& other) {
  sum.add(other.sum);
  raise(other.extreme);
}

double Total::value(Reduce how) const {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  if (how == Reduce::sum) return sum.value();
  if (extreme == 0) return neutral<double>(how);
  if (extreme == UINT64_MAX) return std::numeric_limits<double>::quiet_NaN();
  const auto highest = std::bit_cast<double>((extreme & sign) != 0 ? extreme ^ sign : ~extreme);
  return how == Reduce::maximum ? highest : -highest;
}

void VectorSubtotal::add(std::span<const double> terms) {
  if (how_ != Reduce::sum) {
    std::uint64_t extreme = 0;
    for (const double term : terms) extreme = std::max(extreme, key_of(how_, term));
    return total_->raise(extreme);
  }
  auto high = high_;
  auto low = low_;
  std::array<double, lanes> lost{};
  for (std::size_t first = 0; first < terms.size(); first += lanes) {
    LIMEN_SIMD
    for (std::size_t k = 0; k < lanes; ++k) {
      const double error = add_and_keep_error(high[k], terms[first + k]);
      lost[k] += limen::abs(add_and_keep_error(low[k], error));
    }
  }
  if (lost == decltype(lost){}) {
    high_ = high;
    low_ = low;
    return;
  }
  // Two doubles were too few. They start afresh, as the next terms may be of another size.
  for (const double term : terms) total_->sum.add(term);
  hand_over();
  high_ = low_ = {};
}

void VectorSubtotal::hand_over() const {
  for (std::size_t k = 0; k < lanes; ++k) {
    Subtotal{high_[k], low_[k]}.hand_over(how_, *total_);
  }
}

}  // namespace limen::detail
