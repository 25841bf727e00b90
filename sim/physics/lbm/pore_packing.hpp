// Converts between a rock's dense planes, which files and hashes see, and its packed ones.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/model/packing.hpp"
#include "sim/model/scheme.hpp"
#include "sim/geometry/bit_planes.hpp"

namespace spillway::lbm {

// Sets `lattice.pore_slots`, and the size of each packed ring, for planes of at most `pores`.
void pack_rings(Index pores, Lattice& lattice, Scheme& scheme);

class PorePacking final : public Packing {
 public:
  PorePacking(const Lattice& lattice, const BitPlanes& pores)
      : lattice_(&lattice), pores_(&pores) {}

  void pack(int ring, const RingView& dense, const RingView& packed,
            PlaneRange planes) const override;
  void unpack(int ring, const RingView& packed, const RingView& dense,
              PlaneRange planes) const override;

  [[nodiscard]] std::vector<std::byte> trial_plane() const override;

 private:
  // Calls `visit(slot, cell)` for each pore of plane z, and returns their number.
  template <class Visit>
  int for_pores(int z, const Visit& visit) const;

  // `for_pores(visit)` is as above, for one plane.
  template <class Pores>
  void write_index(std::byte* plane, const Pores& for_pores) const;

  template <class Real>
  void copy_pores(int field, int fields, const Real* from, Real* to, int z, bool packing) const;

  // Clears `to`, and copies the pores' values into it.
  void convert(int ring, const RingView& from, const RingView& to, PlaneRange planes,
               bool packing) const;

  const Lattice* lattice_;
  const BitPlanes* pores_;
};

}  // namespace spillway::lbm
