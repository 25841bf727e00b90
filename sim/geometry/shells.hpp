// Finds the closed shells of a mesh, whatever they share and whichever way their facets face.
//
// A shell is a set of facets that has an even number at every edge. A point is inside it if a ray
// from far away crosses it an odd number of times. Shells form a vector space over the integers
// modulo 2, and that parity is linear in the shell. So a point that is inside any shell is inside
// half of all shells, and 64 shells picked at random miss it with a chance of 2^-64. A facet's
// label has one bit for each of the 64, and a point is in the union of all shells if the labels
// along the ray do not cancel under exclusive or.
#pragma once

#include <span>

#include "sim/geometry/welded_mesh.hpp"

namespace spillway {

class Shells {
 public:
  using Label = std::uint64_t;

  // An edge at which a part of the mesh that is in no shell ends.
  struct RimEdge {
    std::array<int, 2> points;
    int facet;
    bool is_open;  // No other facet has it.
    int seam;      // Its place among the edges that do not have exactly two facets.
  };

  explicit Shells(const WeldedMesh& mesh);

  // In the order of their points.
  [[nodiscard]] const std::vector<RimEdge>& rim() const { return rim_; }

  // Adds a cap that ends at these edges of the rim, and returns its number. Call `find` afterwards.
  int add_cap(std::span<const RimEdge> edges);
  void find();

  // The label is 0 for what is in no shell.
  [[nodiscard]] Label label(int facet) const {
    return listed_labels_.empty() ? labels_[patch_of_[facet]] : listed_labels_[facet];
  }
  [[nodiscard]] Label cap_label(int cap) const { return labels_[cap]; }

  // Multiplying by 1 or -1 makes the facets of a shell face one way. The result is 0 unless the
  // facet's shell shares no edge and has two sides.
  [[nodiscard]] int orientation(int facet) const { return orientations_[facet]; }

 private:
  // An edge with one facet, or with more than two.
  struct Seam {
    std::array<int, 2> points;
    std::vector<int> facets, caps;
  };

  void find_patches(const WeldedMesh& mesh);
  void find_rim(const WeldedMesh& mesh);

  // A patch is a set of facets joined by edges that have exactly two. A shell has all of it or
  // none. Each cap is a patch too.
  int patches_ = 0;
  std::vector<int> patch_of_;
  std::vector<std::int8_t> orientations_;
  std::vector<Seam> seams_;
  std::vector<RimEdge> rim_;
  std::vector<Label> labels_;         // Of each patch.
  std::vector<Label> listed_labels_;  // Of each facet, if the order of the file shows the shells.
};

}  // namespace spillway
