// The flow beside pieces of the bodies' surfaces, read along the links that meet them nearby.
#pragma once

#include "sim/physics/lbm/box_geometry.hpp"

namespace spillway::lbm {

struct SurfacePiece {
  Point centre;  // In cells, from the centre of the first.
  int body, facet;
  bool is_buried;
};

// In lattice units, with velocities relative to the wall.
struct NearWallFlow {
  double density;  // Its departure from 1.
  // On a no-slip wall, its gradient there. Under the wall model, its value at `height`.
  Point velocity;
  double height;
};

class SurfaceSamples {
 public:
  // The flow in a cell, at one moment or on average.
  using State = std::function<CellFlow<double>(const FieldViews&, int z, Index cell)>;

  // Collective. It keeps `pieces`.
  SurfaceSamples(const BoxGeometry& geometry, std::span<const SurfacePiece> pieces,
                 std::vector<State> states, const MpiCommunicator& comm, const StateReader& read);

  // Empty if no fluid reaches the piece.
  [[nodiscard]] std::optional<NearWallFlow> at(std::size_t piece, std::size_t state) const;

 private:
  struct Share;
  // The cut must be that of a cell near the piece.
  [[nodiscard]] Share share_of(const SurfacePiece& piece, const Cut& cut, int z) const;
  [[nodiscard]] std::optional<Cell> cell_behind(const Cut& cut, int z) const;
  void add_plane(const FieldViews& views, int z);
  void add_cut(Index piece, const Cut& cut, int cut_z, const FieldViews& views, int z);
  [[nodiscard]] Index columns() const;

  const BoxGeometry* geometry_;
  std::span<const SurfacePiece> pieces_;
  std::vector<State> states_;
  std::vector<Index> by_plane_;  // The pieces that are not buried, in order of z.
  std::vector<Index> sums_;      // Whole numbers, so that the planes may be shared out in any way.
};

}  // namespace spillway::lbm
