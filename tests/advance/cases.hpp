// The kernels of each scheme under test, and what they ask of a World.
#pragma once

#include "Canal.hpp"
#include "Casting.hpp"
#include "CavityD3Q19.hpp"
#include "HeatInBox.hpp"
#include "Plate.hpp"
#include "Tunnel.hpp"
#include "simulation.hpp"

namespace limen::test {

template <class B>
struct TunnelCase {
  static constexpr Needs needs{.boundaries = 4, .lattice = D3Q19};
  using Number = float;
  using Scheme = Tunnel<Number, B>;
  void retune() {
    sweep.arguments().omega = 1.2;
    std::get<2>(boundaries).arguments().pressure = 0.002;
  }

  TunnelStep<Number, B> sweep{{.f = u<Number>, .omega = 1.6}};
  std::tuple<TunnelWall<Number, B>, TunnelInlet<Number, B>, TunnelOutlet<Number, B>,
             TunnelBody<Number, B>>
      boundaries{TunnelWall<Number, B>({.f = u<Number>}), TunnelInlet<Number, B>({.f = u<Number>}),
                 TunnelOutlet<Number, B>({.f = u<Number>, .pressure = 0}),
                 TunnelBody<Number, B>({.f = u<Number>})};
};

template <class B>
struct CanalCase {
  static constexpr Needs needs{.dimensions = 2, .boundaries = 3, .lattice = D2Q9};
  using Number = Half;
  using Scheme = Canal<Number, B>;
  void retune() {
    sweep.arguments().force = {0, -2e-4};
    std::get<1>(boundaries).arguments().velocity = {0, 0.01};
  }

  CanalStep<Number, B> sweep{{.f = u<Number>, .omega = 1.3, .seed = 5U, .force = {1e-4, 0}}};
  std::tuple<CanalWall<Number, B>, CanalBelt<Number, B>, CanalSurface<Number, B>> boundaries{
      CanalWall<Number, B>({.f = u<Number>}),
      CanalBelt<Number, B>({.f = u<Number>, .velocity = {0.01, 0}}),
      CanalSurface<Number, B>({.f = u<Number>})};
};

template <class B>
struct CavityCase {
  static constexpr Needs needs{.boundaries = 2, .lattice = D3Q19};
  using Number = double;
  using Scheme = library::CavityD3Q19<Number, B>;
  using Wall = library::NoSlipD3Q19<Number, B>;
  using Lid = library::MovingWallD3Q19<Number, B>;
  void retune() { std::get<1>(boundaries).arguments().velocity = {0, 0.01, -0.02}; }

  library::TrtD3Q19<Number, B> sweep{{.f = u<Number>, .omega = 1.7}};
  std::tuple<Wall, Lid> boundaries{Wall({.f = u<Number>}),
                                   Lid({.f = u<Number>, .velocity = {0.03, 0, 0}})};
};

template <class B>
struct CastingCase {
  static constexpr Needs needs{
      .boundaries = 2, .ghost = CastingCool<float, B>::ghost_width, .thick = 2};
  using Number = float;
  using Scheme = Casting<Number, B>;
  void retune() { std::get<1>(boundaries).arguments().h = 0.7; }

  CastingStep<Number, B> sweep{{.u = u<Number>, .alpha = 0.12}};
  std::tuple<CastingHold<Number, B>, CastingCool<Number, B>> boundaries{
      CastingHold<Number, B>({.u = u<Number>}), CastingCool<Number, B>({.u = u<Number>, .h = 0.2})};
};

template <class B>
struct BoxCase {
  static constexpr Needs needs{};
  using Number = float;
  using Scheme = library::HeatInBox<Number, B>;
  using Hold = library::Dirichlet<Number, B>;
  void retune() { sweep.arguments().alpha = 0.05; }

  library::Heat<Number, B> sweep{{.u = u<Number>, .alpha = 0.16}};
  std::tuple<Hold> boundaries{Hold({.u = u<Number>})};
};

template <class B>
struct PlateCase {
  static constexpr Needs needs{.dimensions = 2, .boundaries = 2, .ghost = 2};
  using Number = double;
  using Scheme = Plate<Number, B>;
  using Rim = PlateRim<Number, B>;
  static void add_fields(const Block<B>& block) {
    fill(block, Block<B>(block).template add<Number>("conductivity", {.ghost = 0}), noisy(2));
  }
  void retune() { sweep.arguments().alpha = 0.05; }

  PlateStep<Number, B> sweep{
      {.u = u<Number>, .conductivity = Field<Number>("conductivity"), .seed = 6U, .alpha = 0.1}};
  std::tuple<Rim, Rim> boundaries{Rim({.u = u<Number>}), Rim({.u = u<Number>})};
};

}  // namespace limen::test
