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

  // Rows of `width` samples in one plane.
  struct Rows {
    int z;
    Index cell;  // The first, in its plane.
    int width, count;
    Real* memory;
    Index memory_pitch, memory_stride;  // From row to row, and from one memory to the next.
  };

  // `at(y, x, offset)` is the pressure along the layer's axis. Arguments are copies, which the
  // stores cannot alias.
  template <class Profiles, class At>
  [[gnu::flatten, gnu::noinline]] void update(const Layer<Real> layer, const StageTask& task,
                                              const Rows rows, const Profiles profile,
                                              const At at) const {
    Real* const first = task.rings[stencil::next_ring].plane<Real>(rows.z) + rows.cell;
    const Real* const courants = task.rings[courant_ring].plane<Real>(rows.z) + rows.cell;
    const Index pitch = cells_.x;
    stencil::SoundnessCheck<Real> check;
    for (Index y = 0; y < rows.count; ++y) {
      Real *next = first + y * pitch, *kept = rows.memory + y * rows.memory_pitch;
      const Real* courant = courants + y * pitch;
      SPILLWAY_INDEPENDENT
      for (Index x = 0; x < rows.width; ++x) {
        Real memory[layer_memories];
        SPILLWAY_UNROLL
        for (int i = 0; i < layer_memories; ++i) memory[i] = kept[i * rows.memory_stride + x];
        const Real value = layer.absorb(
            profile(x), [&](int k) { return at(y, x, k); }, memory, courant[x], next[x]);
        SPILLWAY_UNROLL
        for (int i = 0; i < layer_memories; ++i) kept[i * rows.memory_stride + x] = memory[i];
        next[x] = stencil::without_dust(value);
        check.include(value);
      }
    }
    for (Index y = 0; y < rows.count && !check.holds(); ++y) {
      for (Index i = y * pitch; i < y * pitch + rows.width; ++i) {
        if (!stencil::is_sound(first[i])) task.fault.report(cells_, rows.z, rows.cell + i);
      }
    }
  }

  // These rows are short, so several are copied with their images before any is updated. Their
  // loads from memory then overlap.
  void across_x(const StageTask& task) const {
    constexpr int band = 32;
    const Layer<Real> layer = layers_[0].at_step(task.step);
    const Extent n = cells_;
    const Index slots = layer.slots.count(), bands = divide_up(n.y, band);
    if (slots == 0) return;
#pragma omp parallel if (slots * n.y * task.planes.size() > least_shared_cells)
    {
      std::vector<Real> copies(band * (slots + 2 * reach));
#pragma omp for
      for (Index i = 0; i < bands * task.planes.size(); ++i) {
        const int z = task.planes.begin + static_cast<int>(i / bands);
        const auto y = static_cast<int>(i % bands) * band;
        for (int side = 0; side < 2; ++side) {
          const PlaneRange own = layer.slots.among(side, {0, n.x});
          if (own.empty()) continue;
          const int first = layer.slots.sample(own.begin);
          const Rows rows{z,
                          Index{y} * n.x + first,
                          own.size(),
                          std::min(band, n.y - y),
                          task.rings[sides_ring].plane<Real>(z) + y * slots + own.begin,
                          slots,
                          slots * n.y};
          copy_with_images(task, rows, first, copies.data());
          update(
              layer, task, rows,
              [d = &damping_[own.begin], s = &slope_[own.begin], g = &gain_[own.begin]](Index x) {
                return Profile{d[x], s[x], g[x]};
              },
              [start = copies.data() + reach, pitch = own.size() + 2 * reach](
                  Index row, Index x, int k) { return start[row * pitch + x + k]; });
        }
      }
    }
  }

  void copy_with_images(const StageTask& task, const Rows& rows, int first_x, Real* to) const {
    const auto start = [&](int ring) { return task.rings[ring].plane<Real>(rows.z) + rows.cell; };
    const Real *now = start(stencil::current_ring), *next = start(stencil::next_ring),
               *courant = start(courant_ring);
    const Index pitch = rows.width + 2 * reach;
    for (Index y = 0; y < rows.count; ++y) {
      __builtin_prefetch(next + y * cells_.x), __builtin_prefetch(courant + y * cells_.x);
      std::copy_n(now + y * cells_.x, rows.width, to + y * pitch + reach);
    }
    for (int k = 1; k <= reach; ++k) {
      for (const int x : {-k, rows.width - 1 + k}) {
        const stencil::Image image = layers_[0].slots.image(first_x + x);
        const Real sign = image.negated ? -1 : 1;
        for (Index y = 0; y < rows.count; ++y)
          to[y * pitch + reach + x] = sign * now[y * cells_.x + image.index - first_x];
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
          layer, task, {cell[2], Index{cell[1]} * n.x, n.x, 1, memory, 0, Index{rows.size()} * n.x},
          [here = layer.profile(slot)](Index) { return here; },
          [lines, signs](Index, Index x, int k) { return signs[reach + k] * lines[reach + k][x]; });
    }
  }

  Extent cells_;
  std::array<Layer<Real>, 3> layers_;
  std::vector<Real> damping_, slope_, gain_;  // Of the slots across x.
};

}  // namespace spillway::wave
