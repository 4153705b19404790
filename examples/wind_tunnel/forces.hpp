// Turns samples of the force on each body into the report's coefficients.
#pragma once

#include <vector>

#include "common/example.hpp"
#include "layout.hpp"

namespace wind_tunnel {

/// `forces` is indexed [sample][body][axis]. Means are over the last third of the samples.
limen::example::Report coefficients(const Layout& layout, const std::vector<double>& steps,
                                    const std::vector<double>& forces);

}  // namespace wind_tunnel
