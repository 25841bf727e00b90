// The regions into which bodies divide the fluid. Two cells are in one region if open links join
// them. Memory and time go by the number of runs of fluid along x, and not by the cells.
#pragma once

#include <map>

#include "sim/geometry/clusters.hpp"
#include "sim/physics/lbm/link_walls.hpp"

namespace spillway::lbm {

class FluidRegions {
 public:
  struct Region {
    Index name;  // The same on every rank.
    bool reaches_outflow;
  };

  // Collective.
  FluidRegions(const LinkWalls& walls, const Domain& domain);

  // The cell must be wet, and in one of this rank's own planes.
  Region of(const Cell& cell);

 private:
  struct Run {
    int begin, end;
  };

  [[nodiscard]] Index row(int y, int z) const { return Index{z - known_.begin} * cells_.y + y; }
  // The first run of the cell's row that ends beyond it; or else the first of the next row.
  [[nodiscard]] Index run_from(const Cell& cell) const;

  void list_runs(int y, int z);
  void join_along(Index run, int y, int z, int link);
  void mark_outflow(Index run, int y, int z);
  void join_ranks(const Domain& domain);

  LinkWalls walls_;
  Extent cells_;
  PlaneRange known_;  // The rank's own planes and the next one up.
  int rank_, ranks_;
  std::vector<Run> runs_;
  std::vector<Index> first_run_{0};  // For each row, and one past the last.
  Clusters clusters_;                // Of runs.
  std::map<Index, Region> shared_;   // By root: the clusters that other ranks may have a part of.
};

}  // namespace spillway::lbm
