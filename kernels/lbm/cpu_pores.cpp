// The CPU driver for a packed rock. It keeps the populations of three planes, so that each pore is
// rebuilt once.
#include "kernels/common/plane_sums.hpp"
#include "kernels/common/simd.hpp"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/pore_cells.hpp"

namespace spillway::lbm {
namespace {

// Waking the threads for fewer pores in a plane costs more than it saves.
constexpr int least_shared_slots = 1024;

template <class Real>
class CpuPoreKernels final : public FlowKernels {
  using Lanes = Vector<Real>;

 public:
  explicit CpuPoreKernels(const Lattice& lattice) : lattice_(lattice) {
    for (Rebuilt& plane : planes_) {
      plane.populations.resize(Index{directions} * (chunk_slots + lattice.pore_slots));
      plane.places.resize(lattice.cells.area());
    }
  }

  void advance(const StageTask& task) override {
    const Step step(lattice_, task);
#pragma omp parallel if (lattice_.pore_slots >= least_shared_slots)
    {
      rebuild_plane(step, task.planes.begin - 1);
      rebuild_plane(step, task.planes.begin);
      for (int z = task.planes.begin; z < task.planes.end; ++z) {
        rebuild_plane(step, z + 1);
        const PorePlanes<Real> planes(step, z);
        const int count = planes.index().count();
#pragma omp for
        for (int first = 0; first < count; first += chunk_slots) {
          const int end = std::min(count, first + chunk_slots);
          update_chunk(step, planes, z, first, end);
          for (int slot = first; slot < end && extrapolation().is_due(task.step); ++slot)
            extrapolate_pore<Real>(step, task.rings[earlier_ring], extrapolation().gain, z, slot);
        }
      }
    }
  }

  void sum(const SumTask& task) override {
    sum_planes(PoreCells<Real>(lattice_, task), lattice_.cells.area(), task);
  }

  void gather_packed(const Rings& rings, const Gather& gather) override {
    for (Index i = 0; i < gather.values(); ++i)
      gather_pore<Real>(lattice_, rings[mask_ring], gather, i);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return {"pores alone"}; }

 private:
  struct Rebuilt {
    std::vector<Real> populations;  // A chunk of zeros, and then packed like the moments.
    std::vector<unsigned> places;   // Of each cell's first population; 0 if it is solid.
  };

  // What reaches a chunk's pores, and whether it came from one.
  struct Arrivals {
    Real value[links][chunk_slots];
    typename Lanes::Word is_open[links][chunk_slots];
  };

  static unsigned place_of(int slot) { return first_word(chunk_slots + slot, directions); }

  [[gnu::flatten]] void rebuild_plane(const Step& step, int z) {
    const int source = lattice_.source(2, z).index;
    const PoreIndex index(step, source);
    const int count = index.count();
    const Real* moments = step.in.plane<Real>(source);
    Rebuilt& plane = planes_.at(wrap(z, 3));
#pragma omp for
    for (int y = 0; y < lattice_.cells.y; ++y)
      std::fill_n(&plane.places[Index{y} * lattice_.cells.x], lattice_.cells.x, 0);
#pragma omp for
    for (int slot = 0; slot < count; slot += Lanes::lanes) {
      const Real* from = moments + first_word(slot, moment_count);
      const Populations<Lanes> rebuilt =
          rebuild(make_moments<Lanes>([&](int k) { return Lanes::load(from + k * chunk_slots); }));
      Real* to = &plane.populations[place_of(slot)];
      SPILLWAY_UNROLL
      for (int i = 0; i < directions; ++i) rebuilt.f[i].store(to + i * chunk_slots);
      for (int i = slot; i < std::min(count, slot + Lanes::lanes); ++i)
        plane.places[index.cell_of(i)] = place_of(i);
    }
  }

  // For a pore away from all faces.
  void receive_inside(const Rebuilt* const (&around)[3], int cell, int i,
                      Arrivals& arrivals) const {
    SPILLWAY_UNROLL
    for (int link = 0; link < links; ++link) {
      const Direction c = direction(link);
      const Rebuilt& from = *around[1 - c.z];
      const unsigned place = from.places[cell - c.y * lattice_.cells.x - c.x];
      arrivals.value[link][i] = from.populations[place + link * chunk_slots];
      arrivals.is_open[link][i] = place;
    }
  }

  void receive_at_face(const Rebuilt* const (&around)[3], const Senders<Real>& senders, int i,
                       Arrivals& arrivals) const {
    SPILLWAY_UNROLL
    for (int link = 0; link < links; ++link) {
      const int slot = senders.slot(link);
      const unsigned place = slot < 0 ? 0 : place_of(slot), negated = senders.negated(link);
      arrivals.value[link][i] =
          slot >= 0 && negated != 0
              ? senders.sent(link, slot, negated)
              : around[1 - direction(link).z]->populations[place + link * chunk_slots];
      arrivals.is_open[link][i] = place;
    }
  }

  // Slots [first, end), which start a chunk.
  [[gnu::flatten]] void update_chunk(const Step& step, const PorePlanes<Real>& planes, int z,
                                     int first, int end) const {
    const Rebuilt* const around[3] = {&planes_[wrap(z - 1, 3)], &planes_[wrap(z, 3)],
                                      &planes_[wrap(z + 1, 3)]};
    const Extent n = lattice_.cells;
    const bool is_end = lattice_.faces[2][0] != Face::periodic && (z == 0 || z + 1 == n.z);
    Arrivals arrivals;
    if (end - first < chunk_slots) arrivals = {};
    for (int i = 0; i < end - first; ++i) {
      const int cell = planes.index().cell_of(first + i), x = cell % n.x, y = cell / n.x;
      if (is_end || x == 0 || y == 0 || x + 1 == n.x || y + 1 == n.y) {
        receive_at_face(around, {lattice_, planes, static_cast<unsigned>(cell)}, i, arrivals);
      } else {
        receive_inside(around, cell, i, arrivals);
      }
    }

    const Real* own = &around[1]->populations[place_of(first)];
    Real* out = step.out.plane<Real>(z) + first_word(first, moment_count);
    for (int i = 0; i < end - first; i += Lanes::lanes) {
      const auto sent = [&](int link) { return Lanes::load(own + link * chunk_slots + i); };
      const auto m = stream_and_collide<Lanes>(
          [&](int link) {
            return link == rest ? sent(rest) : Lanes::load(&arrivals.value[link][i]);
          },
          [&](int link) {
            return Lanes::select(Lanes::load_words(&arrivals.is_open[opposite(link)][i]) == 0,
                                 sent(link), 0.0F);
          },
          lattice_.fluid<Real>());
      SPILLWAY_UNROLL
      for (int k = 0; k < moment_count; ++k) moment(m, k).store(out + k * chunk_slots + i);
    }
    for (int i = 0; i < end - first; ++i) {
      if (!is_sound(Moments<Real>{out[i]}))
        step.fault.report(lattice_.cells, z, planes.index().cell_of(first + i));
    }
  }

  Lattice lattice_;
  std::array<Rebuilt, 3> planes_;  // By z mod 3.
};

}  // namespace

std::unique_ptr<Kernels> cpu_pore_kernels(const Lattice& lattice) {
  if (lattice.precision == Precision::fp64)
    return std::make_unique<CpuPoreKernels<double>>(lattice);
  return std::make_unique<CpuPoreKernels<float>>(lattice);
}

}  // namespace spillway::lbm
