// The absorbing layers on the GPU. A thread takes a run of samples along the layer's axis, which
// share most of the pressures that they read. Across x, neighbouring threads share them instead.
#pragma once

#include "kernels/stencil/gpu_plain.cuh"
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
  stencil::Divider plane_of_block, row_of_thread;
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
__global__ void __launch_bounds__(layer_threads)
    absorb(const __grid_constant__ LayerLaunch<Real, Axis> launch) {
  constexpr int run = LayerLaunch<Real, Axis>::run;
  const Extent n = launch.cells;
  const Layer<Real>& layer = launch.layer;
  const unsigned plane = launch.plane_of_block(blockIdx.x);
  const unsigned thread =
      (blockIdx.x - plane * launch.blocks_per_plane) * layer_threads + threadIdx.x;
  const auto row = static_cast<int>(launch.row_of_thread(thread));
  int at[3] = {static_cast<int>(thread) - row * launch.threads.x, row, static_cast<int>(plane)};
  const bool is_low = at[Axis] < launch.low_runs;
  const PlaneRange own = is_low ? launch.slots[0] : launch.slots[1];
  const int slot = own.begin + run * (at[Axis] - (is_low ? 0 : launch.low_runs));
  const int count = run == 1 ? 1 : own.end - slot;
  at[2] += launch.first_plane;
  at[Axis] = layer.slots.sample(slot);
  await_previous_kernel();
  if (row >= launch.threads.y) return;

  // These take a number of samples along the axis.
  const auto z_at = [&](int k) { return at[2] + (Axis == 2 ? k : 0); };
  const auto cell_at = [&](int k) {
    return (at[1] + (Axis == 1 ? k : 0)) * n.x + at[0] + (Axis == 0 ? k : 0);
  };
  const int width = Axis == 0 ? layer.slots.count() : n.x;
  const int stride = width * (Axis == 1 ? layer.slots.count() : n.y);
  const auto memory_at = [&](int k) {
    return launch.memories[Axis == 2 ? slot + k : at[2]] + layer.first_value +
           (Axis == 1 ? slot + k : at[1]) * width + (Axis == 0 ? slot + k : at[0]);
  };

  // Everything is read before anything is written, so that the loads are in flight together.
  Real line[run + 2 * reach], memory[run][layer_memories], courant[run], next[run];
  SPILLWAY_UNROLL
  for (int k = 0; k < run; ++k) {
    if (k >= count) continue;
    SPILLWAY_UNROLL
    for (int i = 0; i < layer_memories; ++i) memory[k][i] = memory_at(k)[i * stride];
    courant[k] = launch.courant[z_at(k)][cell_at(k)];
    next[k] = launch.next[z_at(k)][cell_at(k)];
  }
  SPILLWAY_UNROLL
  for (int k = -reach; k < run + reach; ++k) {
    if (k >= count + reach) continue;
    const stencil::Image image = layer.slots.image(at[Axis] + k);
    const int offset = image.index - at[Axis];
    const Real value = launch.now[z_at(offset)][cell_at(offset)];
    line[reach + k] = image.negated ? -value : value;
  }
  SPILLWAY_UNROLL
  for (int k = 0; k < run; ++k) {
    if (k >= count) continue;
    const Real value = layer.absorb(
        layer.profile(slot + k), [&](int offset) { return line[reach + k + offset]; }, memory[k],
        courant[k], next[k]);
    SPILLWAY_UNROLL
    for (int i = 0; i < layer_memories; ++i) memory_at(k)[i * stride] = memory[k][i];
    launch.next[z_at(k)][cell_at(k)] = stencil::without_dust(value);
    if (!stencil::is_sound(value)) launch.fault.report(n, z_at(k), cell_at(k));
  }
}

template <class Real>
class GpuLayers {
 public:
  GpuLayers(const Medium& medium, Extent cells, Launcher& launcher)
      : cells_(cells),
        x_(medium, cells, launcher),
        y_(medium, cells, launcher),
        z_(medium, cells, launcher) {}

  // The axes take turns, since their layers overlap along the grid's edges.
  void operator()(const StageTask& task) const {
    x_.launch(cells_, task), y_.launch(cells_, task), z_.launch(cells_, task);
  }

 private:
  template <int Axis>
  struct Across {
    Across(const Medium& medium, Extent cells, Launcher& launcher)
        : layer(medium, cells, Axis), kernel(launcher, absorb<Real, Axis>, layer_threads) {}

    void launch(Extent cells, const StageTask& task) const {
      if (layer.slots.count() == 0) return;
      const LayerLaunch<Real, Axis> work(layer, cells, task);
      kernel.launch_blocks(Index{work.blocks_per_plane} * work.threads.z, work);
    }

    Layer<Real> layer;
    GpuKernel<LayerLaunch<Real, Axis>> kernel;
  };

  Extent cells_;
  Across<0> x_;
  Across<1> y_;
  Across<2> z_;
};

}  // namespace spillway::wave
