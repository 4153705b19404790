// The processes that share a domain, and the little that they say to each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace limen {

struct Message {
  int rank = 0;
  std::span<std::byte> bytes;  ///< A multiple of 16.
};

/// What carries messages between ranks. All ranks make the same calls, in the same order.
class Transport {
 public:
  /// Returns once the messages have been sent and received. It must be called, once.
  using Wait = std::function<void()>;

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport(Transport&&) = delete;
  Transport& operator=(const Transport&) = delete;
  Transport& operator=(Transport&&) = delete;
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual bool takes_gpu_memory() const = 0;
  virtual void add(std::span<std::uint64_t> words) = 0;
  /// Unless a transport has a maximum of its own, this adds up a row of words for each rank.
  virtual void raise(std::span<std::uint64_t> words);
  virtual Wait start(std::span<const Message> sends, std::span<const Message> receives) = 0;
  virtual void abort(int status) = 0;
};

/// A handle. `Ranks{}` is this process alone. All but `rank`, `size` and `abort` are collective.
class Ranks {
 public:
  Ranks() = default;
  explicit Ranks(std::shared_ptr<Transport> transport) : transport_(std::move(transport)) {}

  [[nodiscard]] int rank() const { return transport_ ? transport_->rank() : 0; }
  [[nodiscard]] int size() const { return transport_ ? transport_->size() : 1; }

  /// Replaces each word by its wrapping sum over the ranks.
  void add(std::span<std::uint64_t> words) const;
  /// Replaces each word by the largest that any rank has in its place.
  void raise(std::span<std::uint64_t> words) const;
  [[nodiscard]] std::uint64_t sum(std::uint64_t word) const;
  [[nodiscard]] std::uint64_t largest(std::uint64_t word) const;
  [[nodiscard]] std::uint64_t smallest(std::uint64_t word) const { return ~largest(~word); }
  /// Not a number if any rank's value is not.
  [[nodiscard]] double maximum(double value) const;
  [[nodiscard]] double minimum(double value) const { return -maximum(-value); }
  void barrier() const { static_cast<void>(sum(0)); }
  /// The bytes of each rank.
  [[nodiscard]] std::vector<std::string> gather(const std::string& bytes) const;
  /// The text of the lowest rank that has one.
  [[nodiscard]] std::string first(const std::string& text) const;

  /// Runs `work`, which must make no collective call but this one. If it throws on any rank, all
  /// throw an Error with the message of the lowest such rank.
  void together(const std::function<void()>& work) const;

  /// Prints a message on stderr, and ends all ranks.
  [[noreturn]] void abort(const std::string& message, int status = 1) const;

  /// None for this process alone.
  [[nodiscard]] Transport* transport() const { return transport_.get(); }

 private:
  std::shared_ptr<Transport> transport_;
};

}  // namespace limen
