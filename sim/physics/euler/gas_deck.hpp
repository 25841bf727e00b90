// The [gas] and [boundary] tables, as the kernels take them.
#pragma once

#include "io/base/grid.hpp"
#include "kernels/euler/stage.hpp"
#include "sim/physics/common/boundary.hpp"

namespace spillway::euler {

Setup read_setup(const Deck& deck, const Grid& grid, const FaceSettings& faces);

// The highest signal rate of the gas that flows in; 0 if none does.
double inflow_rate(const Setup& setup);

// Why a state cannot be worked with in the run's precision, and what to do; empty if it can.
std::string why_unusable(const Setup& setup, const Primitive<double, field::with_scalar>& state);

}  // namespace spillway::euler
