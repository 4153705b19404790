#include <limen/execute/cpu_runs.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

namespace limen::detail {

namespace {

/// Rises within a segment.
std::uint64_t position_of(const Entries& entries, std::uint32_t entry) {
  const std::uint64_t row = entries.rows == nullptr ? 0 : entries.rows[entry];
  return row << 32 | entries.cells[entry];
}

/// The first entry of a segment that lies at a position or past it, or else the segment's end.
std::uint32_t first_from(std::uint64_t position, const Entries& entries, std::uint32_t begin,
                         std::uint32_t end) {
  // Without a branch on the comparison, which no processor could predict.
  for (std::uint32_t count = end - begin; count > 1; count -= count / 2)
    begin += position_of(entries, begin + count / 2 - 1) < position ? count / 2 : 0;
  return begin + (position_of(entries, begin) < position ? 1 : 0);
}

}  // namespace

std::vector<std::uint64_t> landmarks_of(const Entries& entries, Part part) {
  constexpr std::uint32_t most_landmarks = 2048;
  const std::uint32_t step = (entries.end(part) - entries.begin(part)) / most_landmarks + 8;
  std::vector<std::uint64_t> landmarks;
  for (std::uint32_t entry = entries.begin(part); entry < entries.end(part); entry += step)
    landmarks.push_back(position_of(entries, entry));
  std::ranges::sort(landmarks);
  return landmarks;
}

void for_each_run(const ListRange& list, Fraction fraction, Callback<EntryRun> visit) {
  struct Rest {
    std::uint64_t position;
    EntryRun entries;
  };
  const Entries& entries = list.entries;
  std::array<Rest, segment_count> rests{};
  auto* end = rests.data();
  for (std::size_t segment = 0; segment < segment_count; ++segment) {
    const std::uint32_t lowest = entries.first[segment];
    const std::uint32_t past = entries.first[segment + 1];
    if (lowest == past || lowest < list.begin || past > list.end) continue;
    const auto entry_at = [&](std::int64_t share) {
      if (share == 0 || share == fraction.whole) return share == 0 ? lowest : past;
      const std::uint64_t landmark = list.landmarks[list.landmark_count * share / fraction.whole];
      return first_from(landmark, entries, lowest, past);
    };
    const std::uint32_t first = entry_at(fraction.begin);
    const EntryRun own{static_cast<int>(segment % segments_per_part), first,
                       entry_at(fraction.end) - first};
    if (own.count > 0) *end++ = {0, own};
  }

  // The segment that is furthest behind takes the next turn.
  while (end != rests.data()) {
    Rest& rest = *std::ranges::min_element(rests.data(), end, {}, &Rest::position);
    EntryRun run = rest.entries;
    run.count = std::min(run.count, EntryRun::longest);
    visit(run);
    rest.position = position_of(entries, run.first + run.count - 1);
    rest.entries.first += run.count;
    rest.entries.count -= run.count;
    if (rest.entries.count == 0) rest = *--end;
  }
}

#if defined(__AVX__) && defined(__GLIBC__)
[[gnu::target_clones("arch=x86-64-v4", "default")]]
#endif
void find_places(const Entries& entries, EntryRun run, Strides stride, std::int64_t* places) {
  const std::span cells(entries.cells + run.first, run.count);
  if (entries.rows != nullptr) {
    for (std::uint32_t k = 0; k < run.count; ++k)
      places[k] = stride.to(entries.cell(run.first + k));
    return;
  }
  if (stride.x == 1 && stride.y == entries.row_length.divisor() &&
      stride.z == stride.y * entries.rows_per_plane.divisor()) {
    const std::int64_t corner = stride.to(entries.corner);
    for (const std::uint32_t index : cells) *places++ = corner + index;
    return;
  }
  // The same in doubles, which are exact here and, unlike wide integers, multiply in vectors.
  const auto real = [](auto whole) { return static_cast<double>(whole); };
  const auto divide = [](double n, double by) {
    const double quotient = std::floor(std::fma(n, 1 / by, 0.5 / by));
    return std::pair(quotient, std::fma(-quotient, by, n));
  };
  constexpr double shift = 0x1.8p52;  // leaves a whole number in the low bits
  const double row_length = entries.row_length.divisor();
  const double rows_per_plane = entries.rows_per_plane.divisor();
  const std::int64_t corner = stride.to(entries.corner) - std::bit_cast<std::int64_t>(shift);
  for (const std::uint32_t index : cells) {
    const auto [row, x] = divide(index, row_length);
    const auto [z, y] = divide(row, rows_per_plane);
    const double plane = std::fma(z, real(stride.z), shift);
    const double place = std::fma(x, real(stride.x), std::fma(y, real(stride.y), plane));
    *places++ = corner + std::bit_cast<std::int64_t>(place);
  }
}

}  // namespace limen::detail
