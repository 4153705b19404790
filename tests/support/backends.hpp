// Fixtures that run one test on each back end.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <limen/device/backend.hpp>
#include <limen/device/device.hpp>

#if defined(__HIP__) && __clang_major__ == 15
// Clang 15 crashes if it first asks this inside GoogleTest's std::map, but it remembers the answer.
static_assert(
    !std::is_move_assignable_v<std::pair<const std::string, ::testing::internal::CodeLocation>>);
#endif

namespace limen::test {

/// Skips the test where there is no GPU, or fails it if LIMEN_REQUIRE_GPU=1. Call it from SetUp.
inline void require_gpu() {
  if (gpu_count() > 0) return;
  const char* required = std::getenv("LIMEN_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") {
    FAIL() << "LIMEN_REQUIRE_GPU=1, but there is no GPU";
  }
  GTEST_SKIP() << "no GPU";
}

template <class Backend>
class BackendTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if constexpr (std::is_same_v<Backend, Gpu>) require_gpu();
  }
};

/// For tests that need a GPU, such as those that compare it with the CPU.
using GpuTest = BackendTest<Gpu>;

using Backends = std::conditional_t<has_gpu, ::testing::Types<Cpu, Gpu>, ::testing::Types<Cpu>>;

struct BackendNames {
  template <class Backend>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming)
    return std::is_same_v<Backend, Gpu> ? "Gpu" : "Cpu";
  }
};

}  // namespace limen::test

/// Declares a suite whose TYPED_TESTs run with each back end of this build as TypeParam.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a class
#define LIMEN_BACKEND_SUITE(Suite)                             \
  template <class Backend>                                     \
  class Suite : public ::limen::test::BackendTest<Backend> {}; \
  TYPED_TEST_SUITE(Suite, ::limen::test::Backends, ::limen::test::BackendNames)
// NOLINTEND(bugprone-macro-parentheses)
