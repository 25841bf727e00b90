// Every kernel of the heat and wave solvers against one cell at a time, on random data. A run picks
// its GPU kernel by speed, so only here is each of them sure to be tried.
#include <cstring>
#include <random>

#include "kernels/heat/drivers.hpp"
#include "kernels/wave/drivers.hpp"
#include "sim/device/device.hpp"
#include "sim/device/gpus.hpp"
#include "tests/catch.hpp"

namespace spillway::stencil {
namespace {

constexpr int trial_rings = 4;

// Rings that wrap inside the planes that a step reads.
template <class Real>
class RandomRings {
 public:
  RandomRings(Extent cells, int radius)
      : area_(cells.area()), slots_(cells.z + 2 * radius), values_(trial_rings * slots_ * area_) {
    std::minstd_rand random(1);
    for (Real& value : values_) value = 1 + static_cast<Real>(random() % 4093) / 1021;
  }

  [[nodiscard]] std::vector<Real>& values() { return values_; }

  [[nodiscard]] Rings at(void* data) const {
    Rings rings;
    const Index plane_bytes = area_ * Index{sizeof(Real)};
    for (int i = 0; i < trial_rings; ++i) {
      rings.at(i) = {static_cast<std::byte*>(data) + i * slots_ * plane_bytes, plane_bytes, slots_,
                     2 + i};
    }
    return rings;
  }

 private:
  Index area_;
  int slots_;
  std::vector<Real> values_;
};

template <class Stencil>
void step_each_cell(const Stencil& physics, const Bounds& bounds, const Rings& rings) {
  using Real = typename Stencil::Real;
  const Extent n = bounds.cells;
  for (Index index = 0; index < n.volume(); ++index) {
    const Cell cell{int(index % n.x), int(index / n.x % n.y), int(index / n.area())};
    const auto value = [&](int ring, Cell c) -> Real& {
      return rings.at(ring).plane<Real>(c[2])[c[1] * n.x + c[0]];
    };
    const auto at = [&](int i, int axis, int offset) {
      Cell other = cell;
      const Image image = bounds.image(axis, cell[axis] + offset, Stencil::mirror_gap);
      other[axis] = image.index;
      return (i == 0 && image.negated ? -1 : 1) * value(Stencil::around_ring(i), other);
    };
    const auto own = [&](int i) { return value(Stencil::own_ring(i), cell); };
    const Real taper =
        physics.taper(0, cell[0]) * (physics.taper(1, cell[1]) * physics.taper(2, cell[2]));
    value(next_ring, cell) = without_dust(physics.next(physics.across(at), at, own, taper));
  }
}

// `make(setup)` gives the driver.
template <class Stencil, class Make>
void check_kernels(Device& device, const Stencil& physics, const Make& make) {
  using Real = typename Stencil::Real;
  constexpr Edge p = Edge::periodic, e = Edge::even, o = Edge::odd;
  std::vector<Bounds> shapes{{{8, 3, 2}, {{o, o}, {o, e}, {o, o}}},
                             {{12, 2, 3}, {{p, p}, {p, p}, {p, p}}},
                             {{3, 5, 4}, {{o, e}, {e, o}, {e, o}}},
                             {{37, 6, 9}, {{p, p}, {o, o}, {p, p}}}};
  if (device.is_gpu()) {
    shapes.insert(shapes.end(), {{{260, 35, 13}, {{o, e}, {o, o}, {e, o}}},
                                 {{256, 32, 11}, {{p, p}, {p, p}, {o, e}}},
                                 {{132, 18, 21}, {{e, o}, {e, o}, {p, p}}},
                                 {{133, 19, 10}, {{p, p}, {o, e}, {o, o}}},
                                 {{257, 17, 9}, {{o, o}, {p, p}, {p, p}}},
                                 {{262, 5, 9}, {{e, o}, {o, o}, {e, e}}},
                                 {{383, 33, 9}, {{p, p}, {p, p}, {e, o}}}});
  }
  for (const Bounds& bounds : shapes) {
    RandomRings<Real> start(bounds.cells, Stencil::radius), expected = start, found = start;
    step_each_cell(physics, bounds, expected.at(expected.values().data()));
    const Index bytes = std::ssize(start.values()) * Index{sizeof(Real)};
    const Buffer memory = device.allocate(Space::device, bytes),
                 fault = device.allocate(Space::device, sizeof(FaultKey));
    const auto kernels = make(Setup{bounds, Box::whole(bounds.cells), sizeof(Real) == 8});
    for (int tile = 0; const std::string& name : kernels->tiles()) {
      kernels->use_tile(tile++);
      device.copy(Stream::compute, memory.data(), start.values().data(), bytes);
      for (const PlaneRange planes : {PlaneRange{0, 1}, PlaneRange{1, bounds.cells.z}}) {
        kernels->advance({.rings = start.at(memory.data()),
                          .planes = planes,
                          .step = 2,
                          .fault = {reinterpret_cast<FaultKey*>(fault.data())}});
      }
      device.copy(Stream::compute, found.values().data(), memory.data(), bytes);
      device.synchronize();
      INFO("tile " << name << ", width " << bounds.cells.x << ", radius " << Stencil::radius << ", "
                   << sizeof(Real) << " B");
      CHECK(std::memcmp(found.values().data(), expected.values().data(), bytes) == 0);
    }
  }
}

#ifdef SPILLWAY_CUDA
template <class Stencil>
void check_fused_steps(Device& device) {
  constexpr Edge p = Edge::periodic, e = Edge::even, o = Edge::odd;
  const heat::Medium medium{{0.1, 0.07, 0.13}, 0.01, Stencil::around == 2};
  const int steps = heat::fused_steps(medium.has_resistance);
  for (const Bounds& bounds : std::vector<Bounds>{{{4, 1, 2}, {{o, e}, {o, o}, {e, o}}},
                                                  {{12, 2, 3}, {{p, p}, {p, p}, {o, o}}},
                                                  {{244, 85, 17}, {{o, o}, {e, o}, {o, e}}},
                                                  {{120, 53, 9}, {{p, p}, {o, e}, {e, e}}},
                                                  {{125, 60, 14}, {{o, o}, {p, p}, {o, e}}},
                                                  {{241, 19, 8}, {{p, p}, {e, o}, {e, o}}},
                                                  {{362, 7, 5}, {{e, o}, {o, o}, {o, o}}},
                                                  {{359, 57, 9}, {{p, p}, {p, p}, {e, e}}}}) {
    RandomRings<float> start(bounds.cells, 1), expected = start, found = start;
    Rings rings = expected.at(expected.values().data());
    for (int step = 0; step < steps; ++step, std::swap(rings[0], rings[1]))
      step_each_cell(Stencil(medium), bounds, rings);

    const Index bytes = std::ssize(start.values()) * Index{sizeof(float)};
    const Buffer memory = device.allocate(Space::device, bytes),
                 fault = device.allocate(Space::device, sizeof(FaultKey));
    device.copy(Stream::compute, memory.data(), start.values().data(), bytes);
    const auto kernels =
        gpu_kernels(medium, {bounds, Box::whole(bounds.cells)}, *device.launcher());
    if (kernels->fused_steps() == 1) return;  // The card has too little shared memory.
    for (const PlaneRange planes : {PlaneRange{0, 1}, PlaneRange{1, bounds.cells.z}}) {
      kernels->advance({.rings = start.at(memory.data()),
                        .planes = planes,
                        .fault = {reinterpret_cast<FaultKey*>(fault.data())},
                        .steps = steps});
    }
    device.copy(Stream::compute, found.values().data(), memory.data(), bytes);
    device.synchronize();
    const RingView result = found.at(found.values().data())[next_ring];
    INFO("width " << bounds.cells.x);
    for (int z = 0; z < bounds.cells.z; ++z)
      CHECK(std::memcmp(result.plane(z), rings[0].plane(z), result.plane_bytes) == 0);
    const RingView before = start.at(start.values().data())[next_ring];
    for (const int ghost : {-1, bounds.cells.z})
      CHECK(std::memcmp(result.plane(ghost), before.plane(ghost), result.plane_bytes) == 0);
  }
}
#endif

void check_all_kernels(Device& device) {
  const auto driver_for = [&](const auto& medium) {
    return [&](const Setup& setup) {
#ifdef SPILLWAY_CUDA
      if (device.is_gpu()) return gpu_kernels(medium, setup, *device.launcher());
#endif
      return cpu_kernels(medium, setup);
    };
  };
  for (int kind = 0; kind < 8; ++kind) {
    const heat::Medium medium{{0.1, 0.07, 0.13}, 0.01, (kind & 1) != 0, (kind & 2) != 0};
    heat::with_stencil(medium, (kind & 4) != 0,
                       [&](const auto& physics) -> std::unique_ptr<Kernels> {
                         check_kernels(device, physics, driver_for(medium));
                         return nullptr;
                       });
  }
  wave::Medium medium{
      {1, 0.7, 1.3}, {{2, 1, 1}, {6, 3, 3}}, {{1e-2, 1e-6}, {2e-2, 1e-4}, {3e-2, 2e-4}}};
  check_kernels(device, wave::Stencil<float>(medium), driver_for(medium));
  check_kernels(device, wave::Stencil<double>(medium), driver_for(medium));
  medium.has_density = true;
  check_kernels(device, wave::Stencil<float, true>(medium), driver_for(medium));
  check_kernels(device, wave::Stencil<double, true>(medium), driver_for(medium));
}

TEST_CASE("the CPU's stencil kernels match a loop over cells", "[stencil]") {
  check_all_kernels(*open_cpu());
}

TEST_CASE("each stencil kernel of the GPU matches a loop over cells", "[stencil][gpu]") {
  if (survey_gpus().gpus.empty()) {
    WARN("skipped: no GPU");
    return;
  }
  const auto device = open_gpu(0);
  check_all_kernels(*device);
#ifdef SPILLWAY_CUDA
  check_fused_steps<heat::Stencil<float, false, false>>(*device);
  check_fused_steps<heat::Stencil<float, true, false>>(*device);
#endif
}

}  // namespace
}  // namespace spillway::stencil
