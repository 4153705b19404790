// The property of schedules_test.cpp, for more kinds of schemes than each build has time for.
#include "Blur.hpp"
#include "Duct.hpp"
#include "Film.hpp"
#include "Maze.hpp"
#include "Pair.hpp"
#include "Ramp.hpp"
#include "Sheet.hpp"
#include "Star.hpp"
#include "Vent.hpp"
#include "Warm.hpp"
#include "split_simulation.hpp"
#include "support/backends.hpp"

namespace limen::test {
namespace {

/// A stencil with the parameter `alpha`, and boundaries with no parameter.
template <class Precision, class B, template <class, class> class Whole,
          template <class, class> class Step, template <class, class> class... Rims>
struct StencilCase {
  using Number = Precision;
  using Scheme = Whole<Number, B>;
  void retune() { sweep.arguments().alpha = 0.05; }

  Step<Number, B> sweep{{.u = u<Number>, .alpha = 0.1}};
  std::tuple<Rims<Number, B>...> boundaries{Rims<Number, B>({.u = u<Number>})...};
};

template <class B>
struct BlurCase : StencilCase<double, B, Blur, BlurStep, BlurHold> {
  static constexpr Needs needs{.diagonal = true};
};

template <class B>
struct StarCase : StencilCase<float, B, Star, StarStep, StarHold> {
  static constexpr Needs needs{.ghost = 2};
};

template <class B>
struct RampCase : StencilCase<float, B, Ramp, StarStep, RampHold> {
  static constexpr Needs needs{.ghost = 2, .halo = 6};
};

template <class B>
struct PairCase : StencilCase<float, B, Pair, PairStep, PairHold> {
  static constexpr Needs needs{.components = 2};
};

template <class B>
struct SheetCase : StencilCase<float, B, Sheet, SheetStep, SheetFlux, SheetWall> {
  static constexpr Needs needs{
      .dimensions = 2, .boundaries = 2, .ghost = SheetFlux<float, B>::ghost_width, .thick = 1};
};

template <class B>
struct DuctCase {
  static constexpr Needs needs{.boundaries = 2, .lattice = D3Q27};
  using Number = float;
  using Scheme = Duct<Number, B>;
  void retune() { sweep.arguments().omega = 1.2; }

  DuctStep<Number, B> sweep{{.f = u<Number>, .omega = 1.6}};
  std::tuple<DuctWall<Number, B>, DuctMirror<Number, B>> boundaries{
      DuctWall<Number, B>({.f = u<Number>}), DuctMirror<Number, B>({.f = u<Number>})};
};

template <class B>
struct VentCase {
  static constexpr Needs needs{.boundaries = 2, .lattice = D3Q15};
  using Number = Half;
  using Scheme = Vent<Number, B>;
  static void add_fields(const Block<B>& block) {
    fill(block, Block<B>(block).template add<float>("force", {.components = 3}),
         [](Cell cell, int k) { return 1e-4 * noise(2, cell, k); });
  }
  void retune() { std::get<0>(boundaries).arguments().pressure = 0.002; }

  Field<float> force{"force"};
  VentStep<Number, B> sweep{{.f = u<Number>, .force = force, .omega = 1.3}};
  std::tuple<VentOutlet<Number, B>, VentSky<Number, B>> boundaries{
      VentOutlet<Number, B>({.f = u<Number>, .force = force, .omega = 1.3, .pressure = 0}),
      VentSky<Number, B>({.f = u<Number>, .force = force, .velocity = {0.01, 0, -0.01}})};
};

template <class B>
struct FilmCase {
  static constexpr Needs needs{
      .dimensions = 2, .boundaries = 2, .lattice = D2Q9, .west_inlet = true};
  using Number = double;
  using Scheme = Film<Number, B>;
  static void add_fields(const Block<B>& block) {
    Block<B>(block).template add<Number>("velocity", {.components = 2});
  }
  void retune() { std::get<0>(boundaries).arguments().slip = 0.1; }

  Field<Number> output{"velocity"};
  FilmStep<Number, B> sweep{{.f = u<Number>, .velocity = output, .omega = 1.1}};
  std::tuple<FilmWall<Number, B>, FilmInlet<Number, B>> boundaries{
      FilmWall<Number, B>({.f = u<Number>, .slip = 0.3}), FilmInlet<Number, B>({.f = u<Number>})};
};

template <class B>
struct WarmCase {
  static constexpr Needs needs{.dimensions = 2, .lattice = D2Q9, .in_solids = true};
  using Number = double;
  using Scheme = Warm<Number, B>;
  static void add_fields(const Block<B>& block) {
    fill(block, Block<B>(block).template add<Number>("heat", {.next = true}), noisy(2));
  }
  void retune() { sweep.arguments().omega = 1.5; }

  Field<Number> output{"heat"};
  WarmStep<Number, B> sweep{{.f = u<Number>, .heat = output, .omega = 1.1}};
  std::tuple<OilWall<Number, B>> boundaries{OilWall<Number, B>({.f = u<Number>})};
};

template <class B>
struct MazeCase {
  static constexpr Needs needs{.dimensions = 2, .boundaries = 12, .lattice = D2Q9};
  using Number = double;
  using Scheme = Maze<Number, B>;
  void retune() { std::get<7>(boundaries).arguments().velocity = {0.01, 0.01}; }

  template <int... K>
  static auto belts(std::integer_sequence<int, K...> /*indices*/) {
    return std::tuple(MazeBelt<Number, B>({.f = u<Number>, .velocity = {1e-4 * K, -2e-4 * K}})...);
  }
  using Indices = std::make_integer_sequence<int, needs.boundaries>;

  MazeStep<Number, B> sweep{{.f = u<Number>, .omega = 1.1}};
  decltype(belts(Indices{})) boundaries = belts(Indices{});
};

template <template <class> class Case, class Backend>
void try_all_worlds() {
  try_random_worlds<Case, Backend>();
  try_aligned_worlds<Case, Backend>();
  try_crowded_worlds<Case, Backend>(Binding::flags);
  try_random_splits<Case, Backend>({});
}

LIMEN_BACKEND_SUITE(Wide);

TYPED_TEST(Wide, BoxStencil) { try_all_worlds<BlurCase, TypeParam>(); }
TYPED_TEST(Wide, StarOfReachTwo) { try_all_worlds<StarCase, TypeParam>(); }
TYPED_TEST(Wide, HeldCellsThatFollowTheStep) { try_all_worlds<RampCase, TypeParam>(); }
TYPED_TEST(Wide, TwoComponents) { try_all_worlds<PairCase, TypeParam>(); }
TYPED_TEST(Wide, FluxAndWallIn2D) { try_all_worlds<SheetCase, TypeParam>(); }
TYPED_TEST(Wide, CumulantWithFreeSlip) { try_all_worlds<DuctCase, TypeParam>(); }
TYPED_TEST(Wide, ForceFieldAndOpenings) { try_all_worlds<VentCase, TypeParam>(); }
TYPED_TEST(Wide, SecondOutputAndOwnRule) { try_all_worlds<FilmCase, TypeParam>(); }
TYPED_TEST(Wide, SecondFieldThatLivesInWalls) { try_all_worlds<WarmCase, TypeParam>(); }
TYPED_TEST(Wide, TwelveBoundaries) { try_all_worlds<MazeCase, TypeParam>(); }

}  // namespace
}  // namespace limen::test
