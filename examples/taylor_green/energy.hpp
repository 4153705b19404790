// The energy of a flow, summed where its fields lie.
#pragma once

#include <limen/domain/domain.hpp>

/// The mean over all cells of the kinetic energy and that stored in compression, in lattice units.
/// Sound moves energy between the two; only friction lowers their sum. It is the same on any
/// blocks.
template <class Real, class Backend>
double mean_energy(const limen::Domain<Backend>& domain, const limen::Field<Real>& pressure,
                   const limen::Field<Real>& velocity);
