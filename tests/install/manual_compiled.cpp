// The fragments that need a GPU, several ranks or a file. test_manual.py only compiles them.
#include <cmath>
#include <iostream>

#include <limen/device/event.hpp>
#include <limen/grid/wrap.hpp>

#include "Cavity.hpp"
#include "CavityD3Q19.hpp"
#include "Continuity.hpp"
#include "CurvedWallD3Q19.hpp"
#include "DiffusiveFlux.hpp"
#include "FixedFlux.hpp"
#include "ReadOutD3Q19.hpp"
#include "Start.hpp"
#include "includes.inc"

using limen::Gpu;
using namespace limen::library;

// What the pages leave to the reader.
extern limen::Block<Gpu> block;
extern limen::Domain<Gpu> domain;
extern limen::DomainFlags<Gpu> flags;
extern limen::Flag fluid, wall, body;
extern limen::Field<float> f, velocity, density, force;
extern limen::Stream<Gpu> stream;
extern TrtD3Q19<float, Gpu> step;
extern NoSlipD3Q19<float, Gpu> walls;
extern CurvedWallD3Q19<float, Gpu> curved;
extern CavityD3Q19<float, Gpu> channel, scheme;
bool is_wall(limen::Cell cell);

void graphs(limen::Stream<Gpu>& compute) {
#include "device/streams-events-and-graphs.inc"
}

void lattice() {
#include "lbm/lattice-boltzmann.inc"
}

void distances(limen::Flags<Gpu>& flags) {
#include "lbm/wall-distances.inc"
}

void whole_steps(Step<float, Gpu>& step, Wall<float, Gpu>& walls, Lid<float, Gpu>& lid) {
#include "advance/whole-time-steps.inc"
}

void ranks() {
#include "domain/many-blocks-and-ranks.inc"
}

void overlap() {
#include "domain/the-exchange.inc"
}

void geometry() {
#include "geometry/loading.inc"
}

void output(bool restart, std::int64_t last_step, ReadOutD3Q19<float, Gpu>& read) {
#include "output/output-and-restart.inc"
}

void fluxes(limen::Flags<Gpu>& flags, limen::Field<double> rho, FixedFlux<double, Gpu>& walls,
            DiffusiveFlux<double, Gpu>& flux, Continuity<double, Gpu>& continuity) {
#include "transport/fluxes.inc"
}

void points(std::span<const limen::Position> positions) {
#include "transport/points.inc"
}
