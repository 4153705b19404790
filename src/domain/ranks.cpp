// Collective calls, in terms of a transport's sum and maximum.
#include <limen/domain/ranks.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <limits>
#include <numeric>
#include <utility>

#include <limen/device/error.hpp>

namespace limen {

namespace {

/// The words of one rank after the other. All have equally many.
std::vector<std::uint64_t> of_each(Transport& transport, std::span<const std::uint64_t> own) {
  std::vector<std::uint64_t> all(own.size() * static_cast<std::size_t>(transport.size()));
  std::ranges::copy(own, all.begin() + std::ssize(own) * transport.rank());
  transport.add(all);
  return all;
}

}  // namespace

void Transport::raise(std::span<std::uint64_t> words) {
  const std::vector<std::uint64_t> all = of_each(*this, words);
  for (std::size_t k = 0; k < all.size(); ++k) {
    std::uint64_t& word = words[k % words.size()];
    word = std::max(word, all[k]);
  }
}

void Ranks::add(std::span<std::uint64_t> words) const {
  if (size() > 1) transport_->add(words);
}

void Ranks::raise(std::span<std::uint64_t> words) const {
  if (size() > 1) transport_->raise(words);
}

std::uint64_t Ranks::sum(std::uint64_t word) const {
  add({&word, 1});
  return word;
}

std::uint64_t Ranks::largest(std::uint64_t word) const {
  raise({&word, 1});
  return word;
}

double Ranks::maximum(double value) const {
  if (size() == 1) return value;
  const auto own = std::bit_cast<std::uint64_t>(value);
  double most = -std::numeric_limits<double>::infinity();
  for (const std::uint64_t bits : of_each(*transport_, {&own, 1})) {
    if (const auto each = std::bit_cast<double>(bits); each > most || std::isnan(each)) most = each;
  }
  return most;
}

std::vector<std::string> Ranks::gather(const std::string& bytes) const {
  if (size() == 1) return {bytes};
  const std::uint64_t own_size = bytes.size();
  const std::vector<std::uint64_t> sizes = of_each(*transport_, {&own_size, 1});
  std::vector<std::uint64_t> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::vector<std::uint64_t> words(starts.back() / sizeof(std::uint64_t) + 1);
  auto* const joined = reinterpret_cast<char*>(words.data());
  std::ranges::copy(bytes, joined + starts[static_cast<std::size_t>(rank())]);
  add(words);

  std::vector<std::string> all;
  all.reserve(sizes.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) all.emplace_back(joined + starts[k], sizes[k]);
  return all;
}

std::string Ranks::first(const std::string& text) const {
  constexpr std::uint64_t none = UINT64_MAX;
  const auto own = static_cast<std::uint64_t>(rank());
  const std::uint64_t speaker = smallest(text.empty() ? none : own);
  if (speaker == none) return {};
  return gather(speaker == own ? text : "")[speaker];
}

void Ranks::together(const std::function<void()>& work) const {
  // A rank that has thrown skips the inner calls, so only the outermost may wait for the others.
  thread_local const Transport* outer = nullptr;
  if (size() == 1 || outer == transport()) return work();
  const Transport* const before = std::exchange(outer, transport());
  std::string message;
  const auto note = [&](const char* cause) {
    message = cause + (" (rank " + std::to_string(rank()) + ")");
  };
  try {
    work();
  } catch (const std::exception& error) {
    note(error.what());
  } catch (...) {
    note("something was thrown that is no std::exception");
  }
  outer = before;
  message = first(message);
  if (!message.empty()) throw Error(message);
}

void Ranks::abort(const std::string& message, int status) const {
  std::cout.flush();
  std::cerr << message + '\n';
  if (size() > 1) transport_->abort(status);
  std::_Exit(status);
}

}  // namespace limen
