// The pressure on each triangle of the bodies.
#pragma once

#include "sim/model/solver.hpp"
#include "sim/physics/lbm/obstacles.hpp"

namespace spillway::lbm {

// A name for the file, and that pressure in a cell, over the dynamic pressure.
struct SurfaceValue {
  std::string name;
  std::function<double(const Rings& rings, int z, Index cell)> read;
};

// A triangle's value is the mean over the links that meet it, and over the wet cells around its
// centre, which are all that a small triangle has. It is NaN if the fluid does not reach it.
// Collective.
void write_surface(const std::filesystem::path& file, const Obstacles& obstacles, const Grid& grid,
                   const std::vector<SurfaceValue>& values, const MpiCommunicator& comm,
                   const StateReader& read_state);

}  // namespace spillway::lbm
