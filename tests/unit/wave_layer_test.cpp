// The GPU's threads for the absorbing layers, run one after another on the host.
#include <random>

#include "kernels/wave/cpu_layers.hpp"
#include "kernels/wave/layer_launch.hpp"
#include "tests/catch.hpp"

namespace spillway::wave {
namespace {

// Rings that wrap inside the grid.
struct LayerRings {
  LayerRings(const Medium& medium, Extent n) {
    std::minstd_rand random(1);
    for (int i = 0; i < max_rings; ++i) {
      const Index count = i == sides_ring ? side_values_before(medium, n, 2)
                                          : n.area() * (i == ends_ring ? layer_memories : 1);
      const int slots = i == ends_ring ? std::max(LayerSlots(medium, n, 2).count(), 1) : n.z;
      values.at(i).resize(count * slots);
      for (float& value : values.at(i)) value = static_cast<float>(random() % 4093) / 1021 - 2;
      rings.at(i) = {reinterpret_cast<std::byte*>(values.at(i).data()),
                     count * Index{sizeof(float)}, slots, 2 + i};
    }
  }

  std::array<std::vector<float>, max_rings> values;
  Rings rings;
};

template <int Axis>
void run_each_thread(const Medium& medium, Extent cells, const StageTask& task) {
  const Layer<float> layer(medium, cells, Axis);
  if (layer.slots.count() == 0) return;
  const LayerLaunch<float, Axis> launch(layer, cells, task);
  for (unsigned i = 0; i < launch.blocks() * layer_threads; ++i)
    launch.absorb(i / layer_threads, i % layer_threads);
}

TEST_CASE("the GPU's share of the layers matches the CPU's", "[stencil]") {
  std::minstd_rand random(2);
  const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
  for (int trial = 0; trial < 20; ++trial) {
    Medium medium{{1, 0.7, 1.3}};
    Cell size{};
    for (int axis = 0; axis < 3; ++axis) {
      const int thickness = 8 + below(4), sides = axis == trial % 3 ? 1 + below(3) : below(4);
      const LayerShape& layer =
          medium.layers[axis] = {{sides % 2 * thickness, sides / 2 * thickness}, 2, 0.003};
      size[axis] = layer.cells[0] + 1 + below(9) + layer.cells[1];
    }
    const Extent cells{size[0], size[1], size[2]};
    const LayerRings expected(medium, cells), found(medium, cells);
    const CpuLayers<float> on_cpu(medium, cells);
    on_cpu({.rings = expected.rings, .planes = {0, cells.z}, .step = 2});
    for (PlaneRange planes; planes.end < cells.z;) {
      planes = {planes.end, std::min(planes.end + 1 + below(24), cells.z)};
      const StageTask task{.rings = found.rings, .planes = planes, .step = 2};
      run_each_thread<0>(medium, cells, task);
      run_each_thread<1>(medium, cells, task);
      run_each_thread<2>(medium, cells, task);
    }
    INFO("trial " << trial);
    CHECK((found.values == expected.values));
    CHECK((found.values != LayerRings(medium, cells).values));
  }
}

}  // namespace
}  // namespace spillway::wave
