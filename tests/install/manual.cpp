// Runs the manual's C++ fragments, each with the names that its page leaves to the reader.
//
// test_rebuilds.py builds it, and manual.py writes the .inc files.
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include <limen/device/loops.hpp>

#include "DirichletWall.hpp"
#include "adapters/stand_ins.hpp"
#include "includes.inc"

namespace {

namespace stand_in = limen::test::stand_in;

void interface() {
#include "runtime/the-c-interface.inc"
  std::printf("warmed %d\n", near_wall > 50 && near_wall < 100);

  const limen::Stream<limen::Cpu> stream, compute_stream, exchange_stream;
  auto& inlet = walls;
  const auto profile = [](limen::Cell /*cell*/, float now) { return 2 * now; };
  const float time = 21;
#include "runtime/payloads.inc"
  walls.run(block);
  std::printf("payload %g\n", limen::download(block, u)({-1, 0, 0}));
  {
    using limen::library::DirichletWall;
    limen::fill(block, u, 30);
#include "README/a-spec-and-its-code.inc"
    std::printf("mirrored %g\n", limen::download(block, u)({-1, 0, 0}));
  }
}

void own_memory() {
  const int nx = 3, ny = 2, nz = 2, pitch = 8;
  float values[2][nz + 2][ny + 2][pitch]{};
  float* first_interior_value = &values[0][1][1][1];
  float* first_interior_value_of_the_second_array = &values[1][1][1][1];
  limen::Block<limen::Cpu> block({nx, ny, nz});
#include "runtime/your-own-memory.inc"
  limen::fill(block, u, [](limen::Cell cell) { return cell.z; });
  std::printf("adopted %g\n", values[1][2][1][1]);
}

void pointers() {
#include "adapters/pointers.inc"
  limen::fill(block, v, 1);
  limen::fill(block, p, 2);
  std::printf("last values %g %g %g\n", velocity.back(), pressure.end()[-7], pressure.end()[-6]);
}

void spans() {
  std::vector<double> values(19 * 64);
  const stand_in::Span<double, 4> populations{values.data(), {19, 4, 4, 4}, {64, 16, 4, 1}};
#include "adapters/spans.inc"
  limen::fill(block, f, [](limen::Cell /*cell*/, int q) { return q; });
  std::printf("last population %g\n", values.back());
}

void walberla() {
  using stand_in::FlagUID;
  using stand_in::IBlock;
  using Id = stand_in::BlockDataID;
  using FlagField_T = stand_in::FlagField;
  using PdfField = stand_in::GhostLayerField<double, limen::Cpu>;
  using StructuredBlockForest = stand_in::StructuredBlockStorage;
  using Sweep = std::function<void(IBlock*)>;
  struct {
    std::vector<Sweep> sweeps;
    auto& add() { return *this; }
    void operator<<(const Sweep& sweep) { sweeps.push_back(sweep); }
  } timeloop;

  const auto forest = std::make_shared<StructuredBlockForest>(limen::Cell{4, 4, 4}, 1);
  const Id flag_id = Id::flags, pdf_id = Id::values, tmp_id = Id::spare;
  IBlock& only = *forest->begin();
  only.add<PdfField>(pdf_id, 19);
  only.add<PdfField>(tmp_id, 19);
  auto& flags = only.add<FlagField_T>(flag_id, 1, std::vector<std::string>{"fluid", "wall"});
  for_each_cell(flags.cells(), [&](limen::Cell cell) {
    flags.addFlag(cell, only.cells.box.contains(cell) ? "fluid" : "wall");
  });
#include "adapters/walberla.inc"
  limen::fill(grid.block(&only), f,
              [](limen::Cell cell) { return cell == limen::Cell{} ? 1e-3 : 0; });
  for (int k = 0; k < 40; ++k) timeloop.sweeps[k % timeloop.sweeps.size()](&only);
  const auto found = limen::download(grid.block(&only), f);
  double mass = 0;
  for_each_cell(only.cells.box, [&](limen::Cell cell) {
    for (int q = 0; q < 19; ++q) mass += found(cell, q);
  });
  std::printf("mass %g after %d steps\n", mass, static_cast<int>(grid.block(&only).step()));
}

}  // namespace

int main() {
  interface();
  own_memory();
  pointers();
  spans();
  walberla();
}
