// Adds and rounds exact sums.
#include <limen/execute/exact_sum.hpp>

#include <cmath>
#include <limits>

#include <limen/domain/ranks.hpp>

namespace limen {

void ExactSum::carry() {
  for (std::size_t k = 0; k + 1 < digit_count; ++k) {
    words_[k + 1] += static_cast<std::uint64_t>(static_cast<std::int64_t>(words_[k]) >> digit_bits);
    words_[k] &= UINT32_MAX;
  }
}

void ExactSum::add(const ExactSum& other) {
  for (std::size_t k = 0; k < words_.size(); ++k) words_[k] += other.words_[k];
  carry();
}

double ExactSum::value() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double unbounded = (words_[plus_infinities] != 0 ? infinity : 0) -
                           (words_[minus_infinities] != 0 ? infinity : 0);
  if (unbounded != 0) return unbounded;

  ExactSum size = *this;
  size.carry();
  const bool negative = static_cast<std::int64_t>(size.words_[digit_count - 1]) < 0;
  if (negative) {
    for (std::uint64_t& word : size.words_) word = 0 - word;
    size.carry();
  }
  double sum = 0;
  for (std::size_t k = 0; k < digit_count; ++k) {
    if (size.words_[k] == 0) continue;  // as most are, and ldexp is slow
    sum += std::ldexp(static_cast<double>(size.words_[k]), static_cast<int>(k * digit_bits) - 1075);
  }
  return negative ? -sum : sum;
}

void total(const Ranks& ranks, std::span<ExactSum> sums) {
  for (ExactSum& sum : sums) sum.carry();
  ranks.add(
      {reinterpret_cast<std::uint64_t*>(sums.data()), sums.size_bytes() / sizeof(std::uint64_t)});
  for (ExactSum& sum : sums) sum.carry();
}

}  // namespace limen
