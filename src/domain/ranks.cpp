// Collective calls, all in terms of a sum to which each rank adds its own part.
#include <limen/domain/ranks.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iostream>
#include <numeric>

#include <limen/device/error.hpp>

namespace limen {

void Ranks::add(std::span<std::uint64_t> words) const {
  if (size() > 1) transport_->add(words);
}

std::uint64_t Ranks::sum(std::uint64_t word) const {
  add({&word, 1});
  return word;
}

std::vector<std::uint64_t> Ranks::each(std::uint64_t word) const {
  std::vector<std::uint64_t> words(static_cast<std::size_t>(size()));
  words[static_cast<std::size_t>(rank())] = word;
  add(words);
  return words;
}

std::uint64_t Ranks::largest(std::uint64_t word) const { return std::ranges::max(each(word)); }

std::vector<std::string> Ranks::gather(const std::string& bytes) const {
  const std::vector<std::uint64_t> sizes = each(bytes.size());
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
  if (sum(text.size()) == 0) return {};
  const std::vector<std::string> all = gather(text);
  return *std::ranges::find_if_not(all, &std::string::empty);
}

void Ranks::together(const std::function<void()>& work) const {
  if (size() == 1) return work();
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what() + (" (rank " + std::to_string(rank()) + ")");
  }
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
