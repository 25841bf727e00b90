#include "sim/geometry/shells.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <random>

#include "io/base/error.hpp"
#include "sim/geometry/clusters.hpp"
#include "sim/geometry/listed_shells.hpp"

namespace spillway {
namespace {

// One facet's use of an edge.
struct HalfEdge {
  int low, high, facet;
  bool rises;  // The facet runs from `low` to `high`.
};

// In the order of their points. They are first dealt out by the lower one, which leaves short runs
// to sort.
std::vector<HalfEdge> sorted_half_edges(const WeldedMesh& mesh) {
  const auto for_each = [&](const auto& act) {
    for (int facet = 0; facet < std::ssize(mesh.triangles); ++facet) {
      const WeldedMesh::Triangle& triangle = mesh.triangles[facet];
      for (int k = 0; k < 3 && !triangle.is_degenerate(); ++k) {
        const int from = triangle.corners[k], to = triangle.corners[(k + 1) % 3];
        act(HalfEdge{std::min(from, to), std::max(from, to), facet, from < to});
      }
    }
  };
  std::vector<Index> next(mesh.points.size() + 1);
  for_each([&](const HalfEdge& edge) { ++next[edge.low + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<HalfEdge> edges(next.back());
  for_each([&](const HalfEdge& edge) { edges[next[edge.low]++] = edge; });
  for (Index begin = 0; const Index end : next) {
    std::ranges::sort(edges.begin() + begin, edges.begin() + end, {},
                      [](const HalfEdge& edge) { return std::pair(edge.high, edge.facet); });
    begin = end;
  }
  return edges;
}

// The numbers that occur an odd number of times, in rising order.
std::vector<int> odd_ones(std::vector<int> numbers) {
  std::ranges::sort(numbers);
  std::vector<int> odd;
  for (const int number : numbers) {
    if (!odd.empty() && odd.back() == number) {
      odd.pop_back();
    } else {
      odd.push_back(number);
    }
  }
  return odd;
}

}  // namespace

Shells::Shells(const WeldedMesh& mesh) {
  find_patches(mesh);
  const auto is_shared = [](const Seam& seam) { return seam.facets.size() > 2; };
  if (std::ranges::any_of(seams_, is_shared)) listed_labels_ = label_listed_shells(mesh);
  if (!listed_labels_.empty()) return;
  find();
  find_rim(mesh);
}

void Shells::find_patches(const WeldedMesh& mesh) {
  const std::vector<HalfEdge> edges = sorted_half_edges(mesh);
  // Two facets are an odd number of turns apart if they face opposite ways.
  Clusters joined(std::ssize(mesh.triangles));
  std::vector<int> unoriented;
  for (auto first = edges.begin(), last = first; first != edges.end(); first = last) {
    while (last != edges.end() && last->low == first->low && last->high == first->high) ++last;
    if (last - first == 2) {
      const int flip = first[0].rises == first[1].rises ? 1 : 0;
      const auto a = joined.find(first[0].facet), b = joined.find(first[1].facet);
      if (a.root != b.root) {
        joined.join(first[0].facet, first[1].facet, flip);
      } else if ((a.turns + b.turns + flip) % 2 != 0) {
        unoriented.push_back(first->facet);
      }
      continue;
    }
    Seam& seam = seams_.emplace_back(Seam{.points = {first->low, first->high}});
    for (const HalfEdge& edge : std::span(first, last)) seam.facets.push_back(edge.facet);
  }

  // Patches are numbered in the order of their points, which keeps the rows in `find` short
  // whatever the order of the file. Patch 0 holds the degenerate facets.
  std::vector<int> number_of_root(mesh.triangles.size());
  patches_ = 1;
  for (const HalfEdge& edge : edges) {
    int& number = number_of_root[joined.find(edge.facet).root];
    if (number == 0) number = patches_++;
  }
  for (Index facet = 0; facet < joined.size(); ++facet) {
    const auto [root, turns] = joined.find(facet);
    patch_of_.push_back(number_of_root[root]);
    orientations_.push_back(turns % 2 == 0 ? 1 : -1);
  }

  std::vector<bool> is_unoriented(patches_);
  for (const int facet : unoriented) is_unoriented[patch_of_[facet]] = true;
  for (const Seam& seam : seams_) {
    for (const int facet : seam.facets) is_unoriented[patch_of_[facet]] = true;
  }
  for (std::size_t facet = 0; facet < patch_of_.size(); ++facet) {
    if (is_unoriented[patch_of_[facet]]) orientations_[facet] = 0;
  }
}

// Each seam gives an equation: the labels of its patches cancel. Gaussian elimination solves each
// for its highest patch, and the patches that are left free get random labels.
void Shells::find() {
  constexpr Index most_work = 4'000'000'000;
  std::vector<std::vector<int>> row_of(patches_);
  std::vector<int> sum;
  Index work = 0;
  for (const Seam& seam : seams_) {
    std::vector<int> row = seam.caps;
    for (const int facet : seam.facets) row.push_back(patch_of_[facet]);
    row = odd_ones(std::move(row));
    while (!row.empty() && !row_of[row.back()].empty()) {
      sum.clear();
      std::ranges::set_symmetric_difference(row, row_of[row.back()], std::back_inserter(sum));
      row.swap(sum);
      work += std::ssize(row);
    }
    if (work > most_work) {
      throw bad_input(
          "its shells share too many edges to be told apart; unite them and export it again");
    }
    if (!row.empty()) row_of[row.back()] = row;
  }
  std::mt19937_64 random;  // Every rank and every run draws the same numbers.
  labels_.assign(patches_, 0);
  for (int patch = 1; patch < patches_; ++patch) {
    Label label = row_of[patch].empty() ? random() : 0;
    for (const int other : row_of[patch]) label ^= labels_[other];
    labels_[patch] = label;
  }
}

// A patch that is drawn from both sides throughout is a wall of no thickness, and has no rim.
void Shells::find_rim(const WeldedMesh& mesh) {
  std::vector<bool> is_loose(patches_);
  for (int facet = 0; facet < std::ssize(patch_of_); ++facet) {
    if (label(facet) == 0 && !mesh.triangles[facet].is_two_sided) is_loose[patch_of_[facet]] = true;
  }
  const auto loose = [&](int facet) -> bool { return is_loose[patch_of_[facet]]; };
  for (int i = 0; i < std::ssize(seams_); ++i) {
    const std::vector<int>& facets = seams_[i].facets;
    if (std::ranges::count_if(facets, loose) % 2 == 0) continue;
    rim_.push_back({seams_[i].points, *std::ranges::find_if(facets, loose), facets.size() == 1, i});
  }
}

int Shells::add_cap(std::span<const RimEdge> edges) {
  for (const RimEdge& edge : edges) seams_[edge.seam].caps.push_back(patches_);
  return patches_++;
}

}  // namespace spillway
