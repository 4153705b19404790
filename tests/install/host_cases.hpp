// The plain C++ blocks that name the GPU, for on_each_backend.hpp.

/// A block of fluid within walls.
struct Room {
  Room(Cell size, const std::function<void(limen::Block<Gpu>&)>& add_fields)
      : block(size), flags((add_fields(block), block)) {
    flags.set(wall, block.geometry().with_ghosts(1));
    flags.set(fluid);
  }

  limen::Block<Gpu> block;
  limen::Flags<Gpu> flags;
  limen::Flag fluid = flags.add("fluid"), wall = flags.add("wall");
};

/// A cavity on four blocks, with a lid at rest or not.
struct Flow {
  explicit Flow(double speed) : lid({.f = f, .velocity = {speed, 0, 0}}) {
    const limen::Flag wall = flags.add("wall"), top = flags.add("top");
    flags.set(wall, [](Cell /*cell*/) { return true; });
    flags.set(fluid);
    if (speed != 0) flags.set(top, limen::Side::north);
    walls.bind(domain, flags, {.boundary = wall, .domain = fluid});
    lid.bind(domain, flags, {.boundary = top, .domain = fluid});
  }

  [[nodiscard]] std::uint64_t checksum() const { return limen::checksum(domain, f, flags, fluid); }

  limen::Domain<Gpu> domain{{16, 24, 24}, {.blocks = Cell{1, 2, 2}}};
  limen::Field<float> f = domain.add<float>("f", {.lattice = limen::D3Q19});
  limen::DomainFlags<Gpu> flags{domain};
  limen::Flag fluid = flags.add("fluid");
  limen::library::TrtD3Q19<float, Gpu> step{{.f = f, .omega = 1.2}};
  limen::library::NoSlipD3Q19<float, Gpu> walls{{.f = f}};
  limen::library::MovingWallD3Q19<float, Gpu> lid;
  limen::library::CavityD3Q19<float, Gpu> scheme{step, walls, lid};
};

TEST_F(MANUAL, HeatEntersAsIntoAHalfSpace) {
#include "manual/runtime/the-c-interface.cpp"
  EXPECT_NEAR(near_wall, 100 * std::erfc(1 / (2 * std::sqrt(0.1 * 1000))), 0.1);
}

TEST_F(MANUAL, InnerAndOuterMirrorTheFieldAboutTheWallsValue) {
  using limen::library::DirichletWall;
  const limen::Field<float> u("u");
  Room room({4, 4, 4}, [](auto& block) { block.template add<float>("u"); });
  auto& [block, flags, solid, hot] = room;
  const limen::Stream<Gpu> compute_stream, exchange_stream;
  limen::fill(block, u, 30);
#include "manual/README/a-spec-and-its-code-2.cpp"
  EXPECT_EQ(limen::download(block, u)({-1, 0, 0}), 170);
}

TEST_F(MANUAL, TheCavityHasGhiasSpeedAtItsCentre) {
#include "manual/lbm/lattice-boltzmann.cpp"
  const auto found = limen::download(block, velocity);
  double speed = 0;
  for_each_cell(limen::Box{{31, 31, 0}, {33, 33, 1}}, [&](Cell cell) { speed += found(cell) / 4; });
  EXPECT_NEAR(speed / 0.1, -0.20581, 0.01);  // Ghia, Ghia and Shin 1982, at Re 100

  {
    auto& lid = top;
    const limen::Stream<Gpu> stream;
    const std::int64_t before = block.step();
#include "manual/advance/whole-time-steps.cpp"
    EXPECT_EQ(block.step(), before + 1000);
  }
}

TEST_F(MANUAL, TheSpheresLinksCrossItsSurface) {
  Room room({40, 40, 40},
            [](auto& block) { block.template add<float>("f", {.lattice = limen::D3Q19}); });
  auto& [block, flags, fluid, wall] = room;
  const limen::Flag body = flags.add("body");
  limen::library::CurvedWallD3Q19<float, Gpu> curved({.f = limen::Field<float>("f"), .omega = 1.2});
#include "manual/lbm/wall-distances.cpp"
  const auto is_solid = [&](Cell c) { return sphere({1.0 * c.x, 1.0 * c.y, 1.0 * c.z}) <= 0; };
  std::size_t crossings = 0;
  for_each_cell(block.geometry().with_ghosts(0), [&](Cell cell) {
    for (int q = 1; q < 19; ++q)
      crossings += !is_solid(cell) && is_solid(cell + limen::D3Q19.offset(q));
  });
  EXPECT_EQ(curved.links(block).size(), crossings);
}

// test_manual.py also runs this one on several ranks.
TEST_F(MANUAL, CouetteFlowDragsTheFloorAlong) {
#include "manual/domain/many-blocks-and-ranks.cpp"
  const double stress = (1.0 / 6) * 0.05 / 16;
  EXPECT_NEAR(force[0], stress * 32 * 32, 0.003);
}

TEST_F(MANUAL, TheOverlappedStepGivesTheBitsOfAdvance) {
  Flow plain(0), overlapped(0);
  for (const Flow* flow : {&plain, &overlapped})
    limen::fill(flow->domain, flow->f,
                [](Cell c, int q) { return 1e-3 * std::sin(c.y + q * c.z); });
  plain.scheme.advance(plain.domain, 1);

  auto& [domain, f, flags, fluid, step, walls, lid, scheme] = overlapped;
  const limen::Stream<Gpu> stream;
#include "manual/domain/the-exchange.cpp"
  EXPECT_EQ(overlapped.checksum(), plain.checksum());
}

TEST_F(MANUAL, ARestartEndsAsAnUnbrokenRun) {
  const InEmptyFolder folder;
  const auto run = [](bool restart, double speed, std::int64_t last_step) {
    Flow flow(speed);
    auto& [domain, f, flags, fluid, step, walls, lid, scheme] = flow;
    const auto density = domain.add<float>("density");
    const auto velocity = domain.add<float>("velocity", {.components = 3});
    limen::library::ReadOutD3Q19<float, Gpu> read(
        {.f = f, .density = density, .velocity = velocity});
#include "manual/output/output-and-restart.cpp"
    return flow.checksum();
  };
  const std::uint64_t unbroken = run(false, 0.05, 9);
  run(false, 0.05, 5);
  EXPECT_EQ(run(true, 0.05, 9), unbroken);
  EXPECT_EQ(run(true, 0.01, 9), unbroken);  // no step is left, so all is from the file
  EXPECT_GT(fs::file_size("flow.vtkhdf"), sizeof(float) * 4 * 16 * 24 * 24);
}

TEST_F(MANUAL, TheWindPushesEachBodyOfTheFile) {
  const InEmptyFolder folder;
  fs::copy_file(VOXEL_FILE, "car.h5");
  limen::Domain<Gpu> domain({140, 76, 40});
  const auto f = domain.add<float>("f", {.lattice = limen::D3Q19});
  limen::fill(domain, f, [](Cell /*cell*/, int q) { return 1e-3 * limen::D3Q19.offset(q).x; });
  limen::library::CurvedWallD3Q19<float, Gpu> curved({.f = f, .omega = 1.2});
#include "manual/geometry/loading.cpp"
  ASSERT_EQ(forces.size(), 2U);
  for (const auto& body : forces) EXPECT_GT(body.force[0], 0);
}

TEST_F(MANUAL, IonsSettleIntoBoltzmannsProfile) {
  const limen::Field<double> rho("rho"), phi("phi");
  Room room({8, 2, 2}, [](auto& block) {
    for (const char* name : {"rho", "phi"}) block.template add<double>(name);
  });
  auto& [block, flags, fluid, wall] = room;
  limen::fill(block, rho, 1);
  limen::fill(block, phi, [](Cell cell) { return 0.1 * cell.x; });
#include "manual/transport/fluxes.cpp"
  const auto found = limen::download(block, rho);
  EXPECT_NEAR(found({7, 0, 0}) / found({0, 0, 0}), std::exp(-2 * 0.1 * 7), 1e-5);
}

TEST_F(MANUAL, PointsTakeALinearFieldExactly) {
  limen::Block<Gpu> block({8, 8, 8});
  const auto velocity = block.add<float>("velocity", {.components = 3});
  const auto force = block.add<float>("force", {.components = 3});
  limen::fill(block, velocity, [](Cell cell, int axis) { return cell[axis]; });
  const std::vector<limen::Position> positions{{{1.5, 2.25, 6}}};
  const limen::Stream<Gpu> stream;
#include "manual/transport/points.cpp"
  std::vector<float> found(3);
  limen::copy(found.data(), speeds.data(), 3);
  EXPECT_EQ(found, (std::vector<float>{1.5, 2.25, 6}));
}

TEST_F(MANUAL, GemmConjugatesTheFirstBasis) {
  using Complex = std::complex<double>;
  const int cells = 2, modes = 2;
  std::vector<Complex> values{{0, 1}, {2, 0}, {3, 0}, {0, 4}};
  limen::Buffer<Complex, Gpu> vectors(4), products(4);
  Complex *x = vectors.data(), *s = products.data();
  limen::copy(x, values.data(), 4);
  const limen::Stream<Gpu> stream;
#include "manual/device/blas.cpp"
  limen::copy(values.data(), s, 4);
  EXPECT_EQ(values, (std::vector<Complex>{{5, 0}, {0, -5}, {0, 5}, {25, 0}}));
}
