// How GPU threads share the absorbing layers. A thread takes a run of samples along the layer's
// axis, which share most of the pressures that they read. Across x, neighbouring threads share them
// instead.
#pragma once

#include "kernels/common/divider.hpp"
#include "kernels/wave/layer.hpp"

namespace spillway::wave {

constexpr int layer_threads = 256;

template <class Real, int Axis>
struct LayerLaunch {
  static constexpr int run = Axis == 0 ? 1 : 4;

  Layer<Real> layer;
  Extent cells;
  FaultLog fault;
  PlaneRange slots[2];  // Of each side, that this launch takes.
  int low_runs;
  // The threads form a box, in which `Axis` counts runs. Blocks do not straddle its planes.
  Extent threads;
  unsigned blocks_per_plane;
  Divider plane_of_block, row_of_thread;
  int first_plane;
  RingLap<const Real> now, courant;
  RingLap<Real> next, memories;

  LayerLaunch(const Layer<Real>& physics, Extent grid, const StageTask& task)
      : layer(physics.at_step(task.step)),
        cells(grid),
        fault(task.fault),
        slots{slots_of(0, task), slots_of(1, task)},
        low_runs(divide_up(slots[0].size(), run)),
        threads(box_of(low_runs + divide_up(slots[1].size(), run), task)),
        blocks_per_plane(divide_up<Index>(threads.area(), layer_threads)),
        plane_of_block(blocks_per_plane),
        row_of_thread(threads.x),
        first_plane(task.planes.begin),
        now(task.rings[stencil::current_ring],
            Axis == 2 ? std::max(first_plane - reach, 0) : first_plane),
        courant(task.rings[courant_ring], first_plane),
        next(task.rings[stencil::next_ring], first_plane),
        memories(task.rings[Axis == 2 ? ends_ring : sides_ring],
                 Axis == 2 ? slots[slots[0].empty() ? 1 : 0].begin : first_plane) {}

  [[nodiscard]] Index blocks() const { return Index{blocks_per_plane} * threads.z; }

  // The work of one thread. No two share a sample.
  SPILLWAY_HD void absorb(unsigned block, unsigned lane) const;

 private:
  [[nodiscard]] PlaneRange slots_of(int side, const StageTask& task) const {
    return layer.slots.among(side, Axis == 2 ? task.planes : PlaneRange{0, cells[Axis]});
  }
  [[nodiscard]] Extent box_of(int runs, const StageTask& task) const {
    return {Axis == 0 ? runs : cells.x, Axis == 1 ? runs : cells.y,
            Axis == 2 ? runs : task.planes.size()};
  }
};

template <class Real, int Axis>
SPILLWAY_HD void LayerLaunch<Real, Axis>::absorb(unsigned block, unsigned lane) const {
  const Extent n = cells;
  const unsigned plane = plane_of_block(block);
  const unsigned thread = (block - plane * blocks_per_plane) * layer_threads + lane;
  const auto row = static_cast<int>(row_of_thread(thread));
  if (row >= threads.y) return;
  int at[3] = {static_cast<int>(thread) - row * threads.x, row, static_cast<int>(plane)};
  const bool is_low = at[Axis] < low_runs;
  const PlaneRange own = is_low ? slots[0] : slots[1];
  const int slot = own.begin + run * (at[Axis] - (is_low ? 0 : low_runs));
  const int count = run == 1 ? 1 : own.end - slot;
  at[2] += first_plane;
  at[Axis] = layer.slots.sample(slot);

  // These take a number of samples along the axis.
  const auto z_at = [&](int k) { return at[2] + (Axis == 2 ? k : 0); };
  const auto cell_at = [&](int k) {
    return (at[1] + (Axis == 1 ? k : 0)) * n.x + at[0] + (Axis == 0 ? k : 0);
  };
  const int width = Axis == 0 ? layer.slots.count() : n.x;
  const int stride = width * (Axis == 1 ? layer.slots.count() : n.y);
  const auto memory_at = [&](int k) {
    return memories[Axis == 2 ? slot + k : at[2]] + layer.first_value +
           (Axis == 1 ? slot + k : at[1]) * width + (Axis == 0 ? slot + k : at[0]);
  };

  // Everything is read before anything is written, so that the loads are in flight together.
  Real line[run + 2 * reach], memory[run][layer_memories], courant_squared[run], uncorrected[run];
  SPILLWAY_UNROLL
  for (int k = 0; k < run; ++k) {
    if (k >= count) continue;
    SPILLWAY_UNROLL
    for (int i = 0; i < layer_memories; ++i) memory[k][i] = memory_at(k)[i * stride];
    courant_squared[k] = courant[z_at(k)][cell_at(k)];
    uncorrected[k] = next[z_at(k)][cell_at(k)];
  }
  SPILLWAY_UNROLL
  for (int k = -reach; k < run + reach; ++k) {
    if (k >= count + reach) continue;
    const stencil::Image image = layer.slots.image(at[Axis] + k);
    const int offset = image.index - at[Axis];
    const Real value = now[z_at(offset)][cell_at(offset)];
    line[reach + k] = image.negated ? -value : value;
  }
  SPILLWAY_UNROLL
  for (int k = 0; k < run; ++k) {
    if (k >= count) continue;
    const Real value = layer.absorb(
        layer.profile(slot + k), [&](int offset) { return line[reach + k + offset]; }, memory[k],
        courant_squared[k], uncorrected[k]);
    SPILLWAY_UNROLL
    for (int i = 0; i < layer_memories; ++i) memory_at(k)[i * stride] = memory[k][i];
    next[z_at(k)][cell_at(k)] = stencil::without_dust(value);
    if (!stencil::is_sound(value)) fault.report(n, z_at(k), cell_at(k));
  }
}

}  // namespace spillway::wave
