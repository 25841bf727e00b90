// Converts between a rock's dense planes, which files and hashes see, and its packed ones.
#pragma once

#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

class PorePacking final : public Packing {
 public:
  // Gives the problem's fields their packed sizes. The lattice must have its `pore_slots`.
  PorePacking(const Flow& flow, Problem& problem);

  void pack(FieldId id, const RingView& dense, const RingView& packed,
            PlaneRange planes) const override;
  void unpack(FieldId id, const RingView& packed, const RingView& dense,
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
  void convert(FieldId id, const RingView& from, const RingView& to, PlaneRange planes,
               bool packing) const;

  FlowFields fields_;
  const Lattice* lattice_;
  const BitPlanes* pores_;
};

}  // namespace spillway::lbm
