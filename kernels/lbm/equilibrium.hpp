// Starts a row of cells with no viscous stress.
#pragma once

#include <optional>
#include <vector>

#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

// A row's velocity components and departure in density, in lattice units.
using FlowRow = std::array<std::vector<double>, 4>;

// Writes row y of a plane of moments, and returns the first cell that the storage cannot hold.
std::optional<int> write_equilibrium(const Lattice& lattice, const FlowRow& row, std::byte* plane,
                                     int y);

}  // namespace spillway::lbm
