#include "sim/physics/lbm/pore_packing.hpp"

#include "kernels/lbm/pores.hpp"
#include "sim/physics/lbm/mask.hpp"

namespace spillway::lbm {

PorePacking::PorePacking(const Flow& flow, Problem& problem)
    : fields_(flow.fields()), lattice_(&flow.lattice()), pores_(flow.geometry().wet_cells()) {
  const Extent n = lattice_->cells;
  const int slots = lattice_->pore_slots;
  for (const FieldId id : problem.fields.all()) {
    Field& field = problem.fields[id];
    field.packed_bytes =
        id == fields_.mask ? PoreIndex::bytes(n, slots) : slots * field.cell_bytes();
  }
  problem.cost.bytes *= static_cast<double>(slots) / static_cast<double>(n.area());
  problem.cost.share_of_limit = 0.49;
}

template <class Visit>
int PorePacking::for_pores(int z, const Visit& visit) const {
  const Extent n = lattice_->cells;
  int slot = 0;
  for (int y = 0; y < n.y; ++y) {
    for (int x = pores_->find(true, 0, y, z); x < n.x; x = pores_->find(true, x + 1, y, z))
      visit(slot++, y * n.x + x);
  }
  return slot;
}

template <class Pores>
void PorePacking::write_index(std::byte* plane, const Pores& for_pores) const {
  const Extent n = lattice_->cells;
  std::fill_n(plane, PoreIndex::bytes(n, lattice_->pore_slots), std::byte{});
  const Index count = PoreIndex::runs(n), in_row = PoreIndex::runs_in_row(n);
  auto* runs = reinterpret_cast<PoreRun*>(plane);
  auto* cells = reinterpret_cast<int*>(runs + count + 1);
  const int pores = for_pores([&](int slot, int cell) {
    const int x = cell % n.x;
    const int last = std::min(x + 1, n.x - 1) / PoreRun::cells;
    for (int i = std::max(x - 1, 0) / PoreRun::cells; i <= last; ++i) {
      PoreRun& run = runs[cell / n.x * in_row + i];
      if (run.pores == 0) run.before = slot;
      run.pores |= 1U << (x + 1 - i * PoreRun::cells);
    }
    cells[slot] = cell;
  });
  // A kernel reads the slot of a solid cell too, and should find it in its cache.
  for (Index i = 1; i < count; ++i) {
    if (runs[i].pores == 0) runs[i].before = runs[i - 1].before + std::popcount(runs[i - 1].pores);
  }
  runs[count].before = lattice_->pore_slots - pores;
}

// Short runs of pores, evenly spread.
std::vector<std::byte> PorePacking::trial_plane() const {
  constexpr int run = 8;
  const Index area = lattice_->cells.area(), slots = std::min<Index>(lattice_->pore_slots, area);
  std::vector<std::byte> plane(PoreIndex::bytes(lattice_->cells, lattice_->pore_slots));
  write_index(plane.data(), [&](const auto& visit) {
    for (int slot = 0; slot < slots; ++slot)
      visit(slot, static_cast<int>((slot - slot % run) * area / slots) + slot % run);
    return static_cast<int>(slots);
  });
  return plane;
}

template <class Real>
void PorePacking::copy_pores(int field, int fields, const Real* from, Real* to, int z,
                             bool packing) const {
  const Index area = lattice_->cells.area();
  for_pores(z, [&](int slot, int cell) {
    const Index packed = first_word(slot, fields) + field * chunk_slots,
                dense = field * area + cell;
    to[packing ? packed : dense] = from[packing ? dense : packed];
  });
}

void PorePacking::convert(FieldId id, const RingView& from, const RingView& to, PlaneRange planes,
                          bool packing) const {
  const int fields = id == fields_.moments ? moment_count : 1;
#pragma omp parallel for
  for (int z = planes.begin; z < planes.end; ++z)
    std::fill_n(to.plane(z), to.plane_bytes, std::byte{});
#pragma omp parallel for collapse(2)
  for (int z = planes.begin; z < planes.end; ++z) {
    for (int field = 0; field < fields; ++field) {
      if (lattice_->precision == Precision::fp64) {
        copy_pores(field, fields, from.plane<double>(z), to.plane<double>(z), z, packing);
      } else {
        copy_pores(field, fields, from.plane<float>(z), to.plane<float>(z), z, packing);
      }
    }
  }
}

void PorePacking::pack(FieldId id, const RingView& dense, const RingView& packed,
                       PlaneRange planes) const {
  if (id != fields_.mask) return convert(id, dense, packed, planes, true);
#pragma omp parallel for
  for (int z = planes.begin; z < planes.end; ++z)
    write_index(packed.plane(z), [&](const auto& visit) { return for_pores(z, visit); });
}

void PorePacking::unpack(FieldId id, const RingView& packed, const RingView& dense,
                         PlaneRange planes) const {
  if (id != fields_.mask) return convert(id, packed, dense, planes, false);
  write_mask(*lattice_, pores_, dense, planes);
}

}  // namespace spillway::lbm
