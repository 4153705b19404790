// The blocks with loops over the GPU, for on_each_backend.hpp.
//
// nvcc takes no lambda for the GPU in a test's body, which is a private member.

#include "manual/device/the-device-layer.cpp"

TEST_F(MANUAL, SquaresAddUpToAPyramid) {
  EXPECT_EQ(sum_of_squares<Gpu>(1000), 999.0 * 1000 * 1999 / 6);
}

float highest_point_of_a_parabola() {
  const limen::Stream<Gpu> stream;
  const std::int64_t n = 100;
  const auto speed = [] LIMEN_HOST_DEVICE(std::int64_t i) { return float(i * (100 - i)); };
#include "manual/device/loops.cpp"
  return value;
}

TEST_F(MANUAL, TheReductionFindsThePeak) { EXPECT_EQ(highest_point_of_a_parabola(), 2500); }

LIMEN_INLINE float profile(limen::Cell cell, float time) { return float(cell.y) * time; }

limen::HostField<float> field_beside_an_inlet(float time) {
  limen::Block<Gpu> block({4, 4, 4});
  const auto u = block.add<float>("u");
  limen::library::Dirichlet<float, Gpu> inlet({.u = u});
  inlet.bind(block, [](limen::Cell cell) { return cell.x < 0; }, 0.0F);
  const limen::Stream<Gpu> stream;
#include "manual/runtime/payloads.cpp"
  inlet.run(block, stream);
  return limen::download(block, u);
}

TEST_F(MANUAL, PayloadsFollowTheProfile) { EXPECT_EQ(field_beside_an_inlet(21)({-1, 2, 0}), 42); }
