#include "sim/geometry/listed_shells.hpp"

#include <algorithm>
#include <random>
#include <unordered_map>

#include "sim/geometry/clusters.hpp"

namespace spillway {
namespace {

// The facets since the last shell closed.
struct FacetRun {
  struct Use {
    Index place;  // Of the first facet that has the edge.
    int count;
  };

  // False if an edge then has three facets.
  bool add(int facet, const std::array<int, 3>& corners) {
    const Index place = std::ssize(facets);
    facets.push_back(facet);
    joined.grow(place + 1);
    ++pieces;
    for (int k = 0; k < 3; ++k) {
      const auto [low, high] = std::minmax(corners[k], corners[(k + 1) % 3]);
      Use& use = edges.try_emplace(Index{low} << 32 | high, Use{place, 0}).first->second;
      if (++use.count > 2) return false;
      open_edges += use.count == 1 ? 1 : -1;
      if (joined.find(use.place).root != joined.find(place).root) --pieces;
      joined.join(use.place, place);
    }
    return true;
  }

  std::vector<int> facets;
  std::unordered_map<Index, Use> edges;
  Clusters joined;
  Index open_edges = 0, pieces = 0;
};

}  // namespace

std::vector<Shells::Label> label_listed_shells(const WeldedMesh& mesh) {
  std::vector<Shells::Label> labels(mesh.triangles.size());
  std::vector<bool> is_in_run(labels.size());
  std::mt19937_64 random;
  FacetRun run;
  for (const int facet : mesh.file_order) {
    if (mesh.triangles[facet].is_degenerate() || is_in_run[facet]) continue;
    is_in_run[facet] = true;
    if (!run.add(facet, mesh.triangles[facet].corners)) break;
    if (run.open_edges > 0) continue;
    if (run.pieces > 1) break;
    const Shells::Label label = random();
    for (const int member : run.facets) labels[member] ^= label, is_in_run[member] = false;
    run = FacetRun();
  }
  for (std::size_t facet = 0; facet < labels.size(); ++facet) {
    if (labels[facet] == 0 && !mesh.triangles[facet].is_degenerate()) return {};
  }
  return labels;
}

}  // namespace spillway
