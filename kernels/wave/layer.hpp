// A convolutional perfectly matched layer. Across it, d/dx becomes F d/dx, with F = 1 - d G and
// G = 1 / (d/dt + alpha + d) (Kuzuoglu and Mittra 1996, IEEE Microw. Guided Wave Lett. 6, 447).
// Only the damping d depends on x, so
//
//   F d/dx (F dp/dx) = F F (p'' - d' G p').
//
// In this form no derivative of a memory variable is needed. A sample keeps three numbers that it
// alone reads, and the step keeps its radius. The layer runs after the ordinary step, and takes
// from it what this lacks of p''.
#pragma once

#include <memory>

#include "kernels/wave/stencil.hpp"

namespace spillway::wave {

// The central weights of the first derivative, from one sample away on.
constexpr std::array<double, reach> first_derivative{4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};

constexpr int layer_memories = 3;

// A plane of this ring holds the memories of the layers across x, as [memory][y][slot], and then
// those across y, as [memory][slot][x].
constexpr int sides_ring = 4;
// A plane of this one is a slot of the layers across z, as [memory][y][x].
constexpr int ends_ring = 5;

// The samples of an axis's two layers, numbered on from the low one to the high one.
struct LayerSlots {
  int low = 0, high = 0, cells = 0;

  LayerSlots() = default;
  LayerSlots(const Medium& medium, Extent grid, int axis)
      : low(medium.layers[axis].cells[0]), high(medium.layers[axis].cells[1]), cells(grid[axis]) {}

  [[nodiscard]] SPILLWAY_HD int count() const { return low + high; }
  [[nodiscard]] SPILLWAY_HD int sample(int slot) const {
    return slot < low ? slot : slot + cells - count();
  }
  // An axis with a layer is longer than the stencil's reach, and is held at zero at both ends.
  [[nodiscard]] SPILLWAY_HD stencil::Image image(int i) const {
    const int size = std::abs(i);
    return {std::min(size, 2 * (cells - 1) - size), i < 0 || i >= cells};
  }
  // The slots of one layer whose samples lie in a range.
  [[nodiscard]] PlaneRange among(int side, PlaneRange samples) const {
    return side == 0 ? samples.within({0, low})
                     : samples.shifted(count() - cells).within({low, count()});
  }
};

// The values in a plane of `sides_ring` before those of an axis; for axis 2, all of them.
inline Index side_values_before(const Medium& medium, Extent grid, int axis) {
  Index samples = 0;
  for (int a = 0; a < axis; ++a)
    samples += Index{LayerSlots(medium, grid, a).count()} * grid[1 - a];
  return layer_memories * samples;
}

// The layers at both ends of one axis.
template <class Real>
struct Layer {
  // At one depth, for the trapezoidal rule. With t half a step, these are d t, d' t per sample and
  // 2 / (1 + alpha t + d t).
  struct Profile {
    Real damping, slope, gain;
  };

  LayerSlots slots;
  int first_value;  // In a plane of its ring.
  Real first[reach], second[reach];
  Real weight, peak, shift, per_cell;

  Layer(const Medium& medium, Extent grid, int axis)
      : slots(medium, grid, axis),
        first_value(axis < 2 ? static_cast<int>(side_values_before(medium, grid, axis)) : 0),
        weight(static_cast<Real>(medium.axis_weight[axis])),
        peak(static_cast<Real>(medium.layers[axis].peak / 2)),
        shift(static_cast<Real>(medium.layers[axis].shift / 2)),
        per_cell(Real{1} / static_cast<Real>(std::max({slots.low, slots.high, 1}))) {
    for (int k = 0; k < reach; ++k) {
      first[k] = static_cast<Real>(first_derivative.at(k));
      second[k] = static_cast<Real>(second_derivative.at(k));
    }
  }

  // See `Stencil::at_step`.
  [[nodiscard]] Layer at_step(Index step) const {
    Layer result = *this;
    if (step == 1) result.weight /= 2;
    return result;
  }

  // The damping grows as the cube of the depth. The outermost samples are held at zero, which they
  // stay without a slope.
  [[nodiscard]] SPILLWAY_HD Profile profile(int slot) const {
    const bool is_low = slot < slots.low, is_end = slot == (is_low ? 0 : slots.count() - 1);
    const Real depth =
        static_cast<Real>(is_low ? slots.low - slot : slot + 1 - slots.low) * per_cell;
    const Real square = peak * depth * depth, damping = square * depth;
    const Real outwards = is_low ? -3 : 3;
    return {damping, is_end ? 0 : outwards * square * per_cell, 2 / (1 + shift + damping)};
  }

  // Returns the corrected new pressure. `at(offset)` is the present one along the axis.
  template <class At>
  SPILLWAY_HD Real absorb(const Profile& here, const At& at, Real (&memory)[layer_memories],
                          Real courant_squared, Real next) const {
    Real slope = 0, curvature = 0;
    SPILLWAY_UNROLL
    for (int k = reach; k > 0; --k) {
      slope = std::fma(first[k - 1], at(k) - at(-k), slope);
      curvature = std::fma(second[k - 1], (at(k) - at(0)) + (at(-k) - at(0)), curvature);
    }
    // G over t.
    const auto filter = [&](Real& kept, Real input) {
      const Real output = std::fma(here.gain / 2, input, kept);
      kept = stencil::without_dust(std::fma(here.gain, output, -kept));
      return output;
    };
    Real taken = here.slope * filter(memory[0], slope);
    taken = std::fma(here.damping, filter(memory[1], curvature - taken), taken);
    taken = std::fma(here.damping, filter(memory[2], curvature - taken), taken);
    return std::fma(-courant_squared * weight, taken, next);
  }
};

// The stencil's kernels, each followed by those of the layers: `Absorb(task)`.
template <class Absorb>
class LayeredKernels final : public Kernels {
 public:
  LayeredKernels(std::unique_ptr<Kernels> inner, Absorb absorb)
      : inner_(std::move(inner)), absorb_(std::move(absorb)) {}

  void advance(const StageTask& task) override {
    inner_->advance(task);
    absorb_(task);
  }
  void sum(const SumTask& task) override { inner_->sum(task); }
  [[nodiscard]] std::vector<std::string> tiles() const override { return inner_->tiles(); }
  void use_tile(int index) override { inner_->use_tile(index); }

 private:
  std::unique_ptr<Kernels> inner_;
  Absorb absorb_;
};

template <class Absorb, class... More>
std::unique_ptr<Kernels> with_layers(std::unique_ptr<Kernels> inner, const Medium& medium,
                                     More&... more) {
  if (!medium.has_layers()) return inner;
  return std::make_unique<LayeredKernels<Absorb>>(std::move(inner), Absorb(medium, more...));
}

}  // namespace spillway::wave
