// Runs the manual's plain C++ blocks, each with the names that its page leaves to the reader.
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <iostream>
#include <mdspan>
#include <memory>
#include <vector>

#include <limen/adapters/mdspan.hpp>
#include <limen/adapters/pointer.hpp>
#include <limen/adapters/walberla.hpp>
#include <limen/device/blas.hpp>
#include <limen/domain/fields.hpp>
#include <limen/domain/mpi.hpp>
#include <limen/grid/wrap.hpp>
#include <limen/io/checkpoint.hpp>
#include <limen/io/voxels.hpp>
#include <limen/io/vtkhdf.hpp>
#include <limen/lbm/wall_distance.hpp>
#include <limen/points/points.hpp>

#include "Cavity.hpp"
#include "CavityD3Q19.hpp"
#include "Continuity.hpp"
#include "CurvedWallD3Q19.hpp"
#include "DiffusiveFlux.hpp"
#include "Dirichlet.hpp"
#include "DirichletWall.hpp"
#include "FixedFlux.hpp"
#include "Heat.hpp"
#include "Read.hpp"
#include "ReadOutD3Q19.hpp"
#include "adapters/stand_ins.hpp"

namespace {

namespace fs = std::filesystem;
namespace stand_in = limen::test::stand_in;
using limen::Cell;

/// For blocks that name files.
class InEmptyFolder {
 public:
  InEmptyFolder() {
    fs::create_directory(folder_);
    fs::current_path(folder_);
  }
  ~InEmptyFolder() {
    fs::current_path(before_);
    fs::remove_all(folder_);
  }

 private:
  fs::path before_ = fs::current_path();
  fs::path folder_ = fs::temp_directory_path() / ("limen manual " + std::to_string(getpid()));
};

}  // namespace

#define CASES "host_cases.hpp"
#include "on_each_backend.hpp"

TEST_F(ManualOnCpu, AdoptedMemoryIsTheCallers) {
  const int nx = 3, ny = 2, nz = 2, pitch = 8;
  float values[2][nz + 2][ny + 2][pitch]{};
  float* first_interior_value = &values[0][1][1][1];
  float* first_interior_value_of_the_second_array = &values[1][1][1][1];
  limen::Block<limen::Cpu> block({nx, ny, nz});
#include "manual/runtime/your-own-memory.cpp"
  limen::fill(block, u, [](Cell cell) { return cell.z; });
  EXPECT_EQ(values[1][2][1][1], 1);
}

TEST_F(ManualOnCpu, ViewsOfPointersEndWhereTheirArraysDo) {
#include "manual/adapters/pointers.cpp"
  limen::fill(block, v, 1);
  limen::fill(block, p, 2);
  EXPECT_EQ(velocity.back(), 1);
  EXPECT_EQ(pressure.end()[-7], 2);  // a row has 34 values, and 6 of padding
  EXPECT_EQ(pressure.end()[-6], 0);
}

TEST_F(ManualOnCpu, TheFirstIndexOfTheSpanIsTheDirection) {
#include "manual/adapters/spans.cpp"
  limen::fill(block, f, [](Cell /*cell*/, int q) { return q; });
  EXPECT_EQ((populations[18, 0, 0, 0]), 18);
}

TEST_F(ManualOnCpu, WalberlasTimeLoopKeepsTheMass) {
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

  const auto forest = std::make_shared<StructuredBlockForest>(Cell{4, 4, 4}, 1);
  const Id flag_id = Id::flags, pdf_id = Id::values, tmp_id = Id::spare;
  IBlock& only = *forest->begin();
  only.add<PdfField>(pdf_id, 19);
  only.add<PdfField>(tmp_id, 19);
  auto& flags = only.add<FlagField_T>(flag_id, 1, std::vector<std::string>{"fluid", "wall"});
  for_each_cell(flags.cells(), [&](Cell cell) {
    flags.addFlag(cell, only.cells.box.contains(cell) ? "fluid" : "wall");
  });
#include "manual/adapters/walberla.cpp"
  limen::fill(grid.block(&only), f, [](Cell cell) { return cell == Cell{} ? 1e-3 : 0; });
  for (int k = 0; k < 10; ++k) {
    for (const Sweep& sweep : timeloop.sweeps) sweep(&only);
  }
  const auto found = limen::download(grid.block(&only), f);
  double mass = 0;
  for_each_cell(only.cells.box, [&](Cell cell) {
    for (int q = 0; q < 19; ++q) mass += found(cell, q);
  });
  EXPECT_NEAR(mass, 19e-3, 1e-15);
  EXPECT_EQ(grid.block(&only).step(), 10);
}
