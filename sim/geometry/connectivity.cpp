#include "sim/geometry/connectivity.hpp"

#include <omp.h>

#include <optional>

#include "io/base/interruption.hpp"
#include "sim/geometry/clusters.hpp"
#include "sim/geometry/patches.hpp"

namespace spillway {
namespace {

// A patch in a plane that two ranks both know, and the local cluster that it belongs to.
struct Seam {
  Index patch;    // Plane and patch number: the same on both ranks.
  Index cluster;  // Rank and root, and negative.
  std::int32_t turns;
  std::int32_t marks;
};

// The patches of a rank's planes, and of the next plane up, are the nodes of a graph.
class PoreGraph {
 public:
  PoreGraph(BitPlanes& pores, const Domain& domain, int axis, bool periodic)
      : pores_(pores),
        n_(pores.cells()),
        owned_(domain.owned()),
        known_(PlaneRange{owned_.begin, owned_.end + 1}.within(domain.stored())),
        axis_(axis),
        periodic_(periodic) {
    Patches below;
    for_planes(known_, [&](int z, Patches& plane) {
      first_node_.push_back(clusters_.size());
      clusters_.grow(clusters_.size() + plane.count());
      if (owned_.contains(z)) meet_faces(z, plane);
      const int turns = axis_ == 2 && z == n_.z ? 1 : 0;
      for (int y = 0; y < n_.y && z > known_.begin; ++y) {
        Patches::for_overlaps(below.row(y), plane.row(y), [&](int a, int b) {
          clusters_.join(node(z - 1, a), node(z, b), turns);
        });
      }
      below = std::move(plane);
    });
    first_node_.push_back(clusters_.size());
  }

  // Clusters that share a patch are one. Every rank works that out for all of them.
  void join_ranks(const MpiCommunicator& comm) {
    const std::vector<Seam> mine = seams(comm.rank(), comm.size());
    NamedClusters joined;
    for (const auto& seams : comm.gather<Seam>(mine)) {
      for (const Seam& seam : seams) {
        const Index cluster = joined.node(seam.cluster);
        joined.join(cluster, joined.node(seam.patch), seam.turns);
        joined.mark(cluster, seam.marks);
      }
    }
    for (const Seam& seam : mine) {
      clusters_.mark(~seam.cluster / comm.size(), joined.marks(joined.node(seam.cluster)));
    }
  }

  void clear_dead_pores() {
    const int needed = periodic_ ? Clusters::winds : Clusters::at_low_end | Clusters::at_high_end;
    for_planes(owned_, [&](int z, const Patches& plane) {
      for (int y = 0; y < n_.y; ++y) {
        for (const Patches::Run& run : plane.row(y)) {
          if ((clusters_.marks(node(z, run.patch)) & needed) == needed) continue;
          for (int x = run.begin; x < run.end; ++x) pores_.clear(x, y, z);
        }
      }
    });
  }

 private:
  [[nodiscard]] Index node(int z, int patch) const { return first_node_[z - known_.begin] + patch; }

  // Labels a batch of planes on all threads, then visits them in order.
  void for_planes(PlaneRange planes, const std::function<void(int, Patches&)>& visit) const {
    std::vector<Patches> batch(omp_get_max_threads());
    for (int first = planes.begin; first < planes.end; first += static_cast<int>(batch.size())) {
      check_interruption();
      const int count = std::min(static_cast<int>(batch.size()), planes.end - first);
#pragma omp parallel for
      for (int i = 0; i < count; ++i) batch[i] = Patches(pores_, first + i);
      for (int i = 0; i < count; ++i) visit(first + i, batch[i]);
    }
  }

  // Joins patches across periodic sides, or marks those at the two ends.
  void meet_faces(int z, const Patches& plane) {
    const auto join = [&](int a, int b, int axis) {
      clusters_.join(node(z, a), node(z, b), axis == axis_ ? 1 : 0);
    };
    if (periodic_) {
      Patches::for_overlaps(plane.row(n_.y - 1), plane.row(0),
                            [&](int a, int b) { join(a, b, 1); });
    }
    for (int y = 0; y < n_.y; ++y) {
      const auto row = plane.row(y);
      if (periodic_ && !row.empty() && row.front().begin == 0 && row.back().end == n_.x) {
        join(row.back().patch, row.front().patch, 0);
      }
      for (const Patches::Run& run : row) {
        const std::array low{run.begin, y, z}, high{run.end - 1, y, z};
        if (low.at(axis_) == 0) clusters_.mark(node(z, run.patch), Clusters::at_low_end);
        if (high.at(axis_) == n_[axis_] - 1)
          clusters_.mark(node(z, run.patch), Clusters::at_high_end);
      }
    }
  }

  std::vector<Seam> seams(int rank, int ranks) {
    std::vector<Seam> found;
    for (const int z : {owned_.begin, owned_.end}) {
      if (!known_.contains(z)) continue;
      for (int patch = 0; node(z, patch) < node(z + 1, 0); ++patch) {
        const auto [root, turns] = clusters_.find(node(z, patch));
        found.push_back({Index{wrap(z, n_.z)} << 32 | patch, ~(root * ranks + rank), turns,
                         clusters_.marks(root)});
      }
    }
    return found;
  }

  BitPlanes& pores_;
  Extent n_;
  PlaneRange owned_, known_;
  int axis_;
  bool periodic_;
  Clusters clusters_;
  std::vector<Index> first_node_;  // For each known plane, and one past the last.
};

}  // namespace

void keep_connected_pores(BitPlanes& pores, const Domain& domain, int axis, bool periodic) {
  domain.fill_ghosts(pores.view());
  std::optional<PoreGraph> graph;
  domain.comm().agree([&] { graph.emplace(pores, domain, axis, periodic); });
  graph.value().join_ranks(domain.comm());
  domain.comm().agree([&] { graph.value().clear_dead_pores(); });
  domain.fill_ghosts(pores.view());
}

}  // namespace spillway
