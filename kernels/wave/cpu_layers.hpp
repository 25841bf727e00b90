// The absorbing layers on the CPU's threads, a row of samples at a time.
#pragma once

#include "kernels/stencil/cpu_column.hpp"
#include "kernels/wave/layer.hpp"

namespace spillway::wave {

template <class Real>
class CpuLayers {
 public:
  CpuLayers(const Medium& medium, Extent cells)
      : cells_(cells), layers_{{{medium, cells, 0}, {medium, cells, 1}, {medium, cells, 2}}} {
    for (int slot = 0; slot < layers_[0].slots.count(); ++slot) {
      const Profile here = layers_[0].profile(slot);
      damping_.push_back(here.damping), slope_.push_back(here.slope), gain_.push_back(here.gain);
    }
  }

  // The axes take turns, since their layers overlap along the grid's edges.
  void operator()(const StageTask& task) const {
    across_x(task);
    across(1, task, task.planes, {0, layers_[1].slots.count()});
    for (int side = 0; side < 2; ++side)
      across(2, task, layers_[2].slots.among(side, task.planes), {0, cells_.y});
  }

 private:
  using Profile = typename Layer<Real>::Profile;
  static constexpr int span = 2 * reach + 1;
  static constexpr Index least_shared_cells = 8192;

  struct Row {
    int z;
    Index cell;  // The first, in its plane.
    int count;
    Real* memory;
    Index memory_stride;
  };

  // `at(x, offset)` is the pressure along the layer's axis.
  template <class Profiles, class At>
  [[gnu::flatten, gnu::noinline]] void update(const Layer<Real> layer, const StageTask& task,
                                              const Row row, const Profiles profile,
                                              const At at) const {
    Real* next = task.rings[stencil::next_ring].plane<Real>(row.z) + row.cell;
    const Real* courant = task.rings[courant_ring].plane<Real>(row.z) + row.cell;
    stencil::SoundnessCheck<Real> check;
    SPILLWAY_INDEPENDENT
    for (Index x = 0; x < row.count; ++x) {
      Real memory[layer_memories];
      SPILLWAY_UNROLL
      for (int i = 0; i < layer_memories; ++i) memory[i] = row.memory[i * row.memory_stride + x];
      const Real value =
          layer.absorb(profile(x), [&](int k) { return at(x, k); }, memory, courant[x], next[x]);
      SPILLWAY_UNROLL
      for (int i = 0; i < layer_memories; ++i) row.memory[i * row.memory_stride + x] = memory[i];
      next[x] = stencil::without_dust(value);
      check.include(value);
    }
    if (check.holds()) return;
    const Real* bad = std::find_if_not(next, next + row.count, stencil::is_sound<Real>);
    task.fault.report(cells_, row.z, row.cell + (bad - next));
  }

  void across_x(const StageTask& task) const {
    const Layer<Real> layer = layers_[0].at_step(task.step);
    const Extent n = cells_;
    const Index slots = layer.slots.count(), rows = Index{n.y} * task.planes.size();
    if (slots == 0) return;
#pragma omp parallel if (rows * slots > least_shared_cells)
    {
      std::vector<Real> line(slots + span);
#pragma omp for
      for (Index row = 0; row < rows; ++row) {
        const int z = task.planes.begin + static_cast<int>(row / n.y);
        const Index y = row % n.y;
        const Real* now = task.rings[stencil::current_ring].plane<Real>(z) + y * n.x;
        Real* memory = task.rings[sides_ring].plane<Real>(z) + y * slots;
        for (int side = 0; side < 2; ++side) {
          const PlaneRange own = layer.slots.among(side, {0, n.x});
          if (own.empty()) continue;
          const int first = layer.slots.sample(own.begin);
          Real* copy = line.data() + reach;
          std::copy_n(now + first, own.size(), copy);
          for (int k = 1; k <= reach; ++k) {
            for (const int x : {-k, own.size() - 1 + k}) {
              const stencil::Image image = layer.slots.image(first + x);
              copy[x] = image.negated ? -now[image.index] : now[image.index];
            }
          }
          update(
              layer, task, {z, y * n.x + first, own.size(), memory + own.begin, slots * n.y},
              [d = &damping_[own.begin], s = &slope_[own.begin], g = &gain_[own.begin]](Index x) {
                return Profile{d[x], s[x], g[x]};
              },
              [copy](Index x, int k) { return copy[x + k]; });
        }
      }
    }
  }

  // Along `axis`, the ranges count slots.
  void across(int axis, const StageTask& task, PlaneRange planes, PlaneRange rows) const {
    const Layer<Real> layer = layers_.at(axis).at_step(task.step);
    const Extent n = cells_;
    const Index count = Index{rows.size()} * planes.size();
#pragma omp parallel for if (count * n.x > least_shared_cells)
    for (Index i = 0; i < count; ++i) {
      const int plane = planes.begin + static_cast<int>(i / rows.size());
      const auto row = static_cast<int>(i % rows.size());
      const int slot = axis == 1 ? row : plane;
      Cell cell{0, row, plane};
      cell[axis] = layer.slots.sample(slot);
      std::array<const Real*, span> lines{};
      std::array<Real, span> signs{};
      for (int k = 0; k < span; ++k) {
        const stencil::Image image = layer.slots.image(cell[axis] + k - reach);
        Cell other = cell;
        other[axis] = image.index;
        lines[k] = task.rings[stencil::current_ring].plane<Real>(other[2]) + Index{other[1]} * n.x;
        signs[k] = image.negated ? -1 : 1;
      }
      Real* memory = task.rings[axis == 1 ? sides_ring : ends_ring].plane<Real>(plane) +
                     layer.first_value + Index{row} * n.x;
      update(
          layer, task, {cell[2], Index{cell[1]} * n.x, n.x, memory, Index{rows.size()} * n.x},
          [here = layer.profile(slot)](Index) { return here; },
          [lines, signs](Index x, int k) { return signs[reach + k] * lines[reach + k][x]; });
    }
  }

  Extent cells_;
  std::array<Layer<Real>, 3> layers_;
  std::vector<Real> damping_, slope_, gain_;  // Of the slots across x.
};

}  // namespace spillway::wave
