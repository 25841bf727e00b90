#include "sim/physics/lbm/fluid_regions.hpp"

#include <algorithm>

namespace spillway::lbm {
namespace {

constexpr std::uint8_t outflow_mark = Clusters::at_high_end;

// A run in a plane that two ranks both know, and the local cluster that it belongs to.
struct SharedRun {
  Index run;      // Its plane and its number in the plane.
  Index cluster;  // Rank and root, and negative.
  Index marks;
};

}  // namespace

FluidRegions::FluidRegions(const LinkWalls& walls, const Domain& domain)
    : walls_(walls),
      cells_(walls.lattice().cells),
      known_(domain.owned()),
      rank_(domain.comm().rank()),
      ranks_(domain.comm().size()) {
  const PlaneRange owned = domain.owned();
  if (!owned.empty() && (owned.end < cells_.z || domain.partition().periodic)) ++known_.end;
  for (int z = known_.begin; z < known_.end; ++z) {
    for (int y = 0; y < cells_.y; ++y) list_runs(y, z);
  }
  clusters_.grow(std::ssize(runs_));
  for (int z = owned.begin; z < owned.end; ++z) {
    for (int y = 0; y < cells_.y; ++y) {
      for (Index run = first_run_[row(y, z)]; run < first_run_[row(y, z) + 1]; ++run) {
        // Of two opposite links, the one that does not lead down is followed.
        for (int link = 0; link < links; link += 2)
          join_along(run, y, z, direction(link).z < 0 ? opposite(link) : link);
        mark_outflow(run, y, z);
      }
    }
  }
  join_ranks(domain);
}

// A run ends at a solid cell, or at a sheet.
void FluidRegions::list_runs(int y, int z) {
  const Obstacles& obstacles = walls_.obstacles();
  const auto find = [&](bool wet, int from) {
    if (obstacles.bodies().empty()) return wet ? from : cells_.x;
    return obstacles.wet().find(wet, from, y, z);
  };
  const std::span<const Cut> cuts = obstacles.cuts(y, z);
  auto cut = cuts.begin();
  for (int x = find(true, 0); x < cells_.x; x = find(true, runs_.back().end)) {
    while (cut != cuts.end() && (cut->x < x || cut->link != axial_link(0, 1))) ++cut;
    runs_.push_back({x, std::min(find(false, x), cut != cuts.end() ? cut->x + 1 : cells_.x)});
  }
  first_run_.push_back(std::ssize(runs_));
}

Index FluidRegions::run_from(const Cell& cell) const {
  const Index at = row(cell[1], cell[2]);
  return std::ranges::upper_bound(runs_.begin() + first_run_[at],
                                  runs_.begin() + first_run_[at + 1], cell[0], {}, &Run::end) -
         runs_.begin();
}

void FluidRegions::join_along(Index run, int y, int z, int link) {
  const Direction c = direction(link);
  if (walls_.leaves({0, y, z}, 1, c.y) || walls_.leaves({0, y, z}, 2, c.z)) return;
  const int next_y = wrap(y + c.y, cells_.y), next_z = z + c.z;
  const auto [begin, end] = runs_[run];
  const Index row_end = first_run_[row(next_y, next_z) + 1];
  for (Index other = run_from({begin + c.x, next_y, next_z});
       other < row_end && runs_[other].begin < end + c.x; ++other) {
    const int last = std::min(end, runs_[other].end - c.x);
    for (int x = std::max(begin, runs_[other].begin - c.x);
         x < last && clusters_.find(run).root != clusters_.find(other).root; ++x) {
      if (!walls_.at({x, y, z}, link)) clusters_.join(run, other);
    }
  }
  const Cell edge{c.x < 0 ? begin : end - 1, y, z};
  const int beyond = edge[0] + c.x;
  if (beyond != wrap(beyond, cells_.x) && !walls_.leaves(edge, 0, c.x) && !walls_.at(edge, link))
    clusters_.join(run, run_from({wrap(beyond, cells_.x), next_y, next_z}));
}

void FluidRegions::mark_outflow(Index run, int y, int z) {
  const auto [begin, end] = runs_[run];
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, sign = face % 2 == 0 ? -1 : 1;
    if (walls_.lattice().faces[axis][face % 2] != Face::outflow) continue;
    for (Cell cell{axis == 0 && sign > 0 ? end - 1 : begin, y, z};
         cell[0] < end && walls_.leaves(cell, axis, sign); ++cell[0]) {
      if (!walls_.at(cell, axial_link(axis, sign))) return clusters_.mark(run, outflow_mark);
    }
  }
}

// Clusters that share a run are one. Every rank works that out for all of them.
void FluidRegions::join_ranks(const Domain& domain) {
  std::vector<SharedRun> mine;
  for (const int z : {domain.owned().begin, domain.owned().end}) {
    if (!known_.contains(z)) continue;
    const Index first = first_run_[row(0, z)];
    for (Index run = first; run < first_run_[row(0, z + 1)]; ++run) {
      const Index root = clusters_.find(run).root;
      mine.push_back({Index{wrap(z, cells_.z)} << 32 | (run - first), ~(root * ranks_ + rank_),
                      clusters_.marks(root)});
    }
  }
  NamedClusters joined;
  for (const auto& of_rank : domain.comm().gather<SharedRun>(mine)) {
    for (const SharedRun& shared : of_rank) {
      const Index cluster = joined.node(shared.cluster);
      joined.join(cluster, joined.node(shared.run));
      joined.mark(cluster, static_cast<std::uint8_t>(shared.marks));
    }
  }
  for (const SharedRun& shared : mine) {
    const Index root = joined.find(joined.node(shared.cluster)).root;
    shared_[~shared.cluster / ranks_] = {root, joined.marks(root) != 0};
  }
}

FluidRegions::Region FluidRegions::of(const Cell& cell) {
  const Index root = clusters_.find(run_from(cell)).root;
  if (const auto found = shared_.find(root); found != shared_.end()) return found->second;
  return {~(root * ranks_ + rank_), clusters_.marks(root) != 0};
}

}  // namespace spillway::lbm
