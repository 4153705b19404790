// The energy of a flow, summed where its fields lie.
#pragma once

#include <limen/grid/field.hpp>

/// The mean over all cells of the kinetic energy and that stored in compression, in lattice units.
/// Sound moves energy between the two; only friction lowers their sum.
template <class Real, class Backend>
double mean_energy(limen::FieldView<Real> pressure, limen::FieldView<Real> velocity);
