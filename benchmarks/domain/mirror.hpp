// A second rank that is the first one's periodic image, so that one GPU can time an exchange.
#pragma once

#include <cstring>

#include <limen/device/memory.hpp>
#include <limen/domain/ranks.hpp>

#include "cases.hpp"

namespace limen::benchmark {

/// Rank 0 of two equal halves of a periodic grid. It receives what it sends, by a plain copy.
class Mirror final : public Transport {
 public:
  explicit Mirror(bool gpu_memory) : gpu_memory_(gpu_memory) {}

  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 2; }
  [[nodiscard]] bool takes_gpu_memory() const override { return gpu_memory_; }
  void add(std::span<std::uint64_t> /*words*/) override {}
  void abort(int /*status*/) override {}

  Wait start(std::span<const Message> sends, std::span<const Message> receives) override {
    if (sends.empty()) return [] {};
    return [this, from = sends[0].bytes, to = receives[0].bytes] {
      if (gpu_memory_) {
        copy(to.data(), from.data(), from.size(), stream_);
        stream_.synchronize();
      } else {
        std::memcpy(to.data(), from.data(), from.size());
      }
    };
  }

 private:
  bool gpu_memory_;
  Stream<Device> stream_{stream_priorities<Device>().highest, Order::independent};
};

}  // namespace limen::benchmark
