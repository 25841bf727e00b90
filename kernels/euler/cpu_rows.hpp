// The parts of a stage on one row of cells, a vector at a time. One copy serves all three axes.
#pragma once

#include "kernels/common/simd.hpp"
#include "kernels/euler/flux.hpp"
#include "kernels/euler/reconstruction.hpp"
#include "kernels/euler/stage.hpp"

namespace spillway::euler {

// Rows lie [field][x], with room after each field for a vector that overhangs.
// The two large loops are flattened: a call to one of their lambdas would spill every vector.
template <class Stage>
struct Rows {
  using Scalar = typename Stage::Scalar;
  using Real = Vector<Scalar>;
  static constexpr int fields = Stage::fields, lanes = Real::lanes, reach = Stage::radius - 1;
  using State = std::array<Real, fields>;

  // The primitive cells around a row, in the frame of an axis.
  struct Around {
    int axis;
    std::array<const Scalar*, 2 * reach + 1> along;  // The row, moved along the axis.
    std::array<int, fields> offsets;
    // From those rows to their neighbours: [tangent][direction].
    std::array<std::array<Index, 2>, 2> beside;

    [[nodiscard]] SPILLWAY_HD auto at(int x) const {
      return [this, x](int f, int i, int j = 0, int k = 0) __attribute__((always_inline)) {
        const Index aside = j == 0 && k == 0 ? 0 : beside[k != 0][j + k > 0];
        return Real::load(along[reach + i] + aside + offsets[f] + x);
      };
    }
  };

  SPILLWAY_HD static State load(const Scalar* from, int stride) {
    State state;
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) state[f] = Real::load(from + f * stride);
    return state;
  }

  SPILLWAY_HD static void store(const State& state, Scalar* to, int stride) {
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) state[f].store(to + f * stride);
  }

  const Stage* stage;
  int stride;

  // Cells `begin` to `end`. Returns how many of those inside the grid fell back.
  [[gnu::noinline, gnu::flatten]] int faces(const Around& cells, int begin, int end, Scalar* low,
                                            Scalar* high) const {
    const Gas<Scalar> gas = stage->gas;
    int fallbacks = 0;
    for (int x = begin; x < end; x += lanes) {
      const auto found = reconstruct<Stage::radius, Real, fields>(gas, cells.at(x));
      store(found.low, low + x, stride);
      store(found.high, high + x, stride);
      if (!Real::any(~found.is_high_order)) continue;
      for (int i = std::max(x, 0); i < std::min(x + lanes, stage->bounds.cells.x); ++i) {
        fallbacks += found.is_high_order[i - x] == 0 ? 1 : 0;
      }
    }
    return fallbacks;
  }

  // Through the faces below the first `count` cells.
  [[gnu::noinline, gnu::flatten]] void fluxes(const Around& cells, int count, const Scalar* left,
                                              const Scalar* right, Scalar* flux) const {
    const Gas<Scalar> gas = stage->gas;
    for (int x = 0; x < count; x += lanes) {
      store(
          face_flux(gas, cells.axis, load(left + x, stride), load(right + x, stride), cells.at(x)),
          flux + x, stride);
    }
  }

  // For `count` faces below place i of an axis, if that is a wall that bears weight.
  [[gnu::noinline]] void seal(int axis, int i, int count, Scalar* left, Scalar* right) const {
    if (!stage->bounds.bears_weight(axis, i)) return;
    if (i == 0) std::swap(left, right);
    for (int x = 0; x < count; ++x) {
      write_cell(mirrored(read_cell<fields>(left + x, stride)), right + x, stride);
    }
  }

  [[gnu::noinline]] void add(int axis, const Scalar* low, const Scalar* high,
                             Scalar* change) const {
    for (int f = 0; f < fields; ++f) {
      Scalar* to = change + turned(axis, f) * stride;
      for (int x = 0; x < stage->bounds.cells.x; x += lanes) {
        const int i = f * stride + x;
        stage->with_fluxes(Real::load(to + x), axis, Real::load(low + i), Real::load(high + i))
            .store(to + x);
      }
    }
  }

  // The primitive cells of a row that may lie beyond a face, and of `margin` more at each end.
  [[gnu::noinline]] void read(int y, int z, int margin, Scalar* to) const {
    const Bounds& bounds = stage->bounds;
    const int n = bounds.cells.x, area = static_cast<int>(bounds.cells.area());
    const Scalar* from = stage->from[bounds.image(2, z).index] + bounds.image(1, y).index * n;
    const bool is_beyond = bounds.is_beyond(1, y) || bounds.is_beyond(2, z);
    for (int x = -margin; x < n + margin;) {
      if (x >= 0 && x + lanes <= n && !is_beyond) {
        store(to_primitive(stage->gas, load(from + x, area)), to + x, stride);
        x += lanes;
        continue;
      }
      auto w = to_primitive(stage->gas, read_cell<fields>(from + bounds.image(0, x).index, area));
      bounds.carry_beyond({x, y, z}, w);
      write_cell(w, to + x++, stride);
    }
  }

  // Writes the row's new state. Returns its highest signal rate, if the step ends here.
  [[gnu::noinline]] Scalar finish(int y, int z, const Scalar* change) const {
    const Extent cells = stage->bounds.cells;
    const int area = static_cast<int>(cells.area()), row = y * cells.x;
    const Scalar* own = stage->from[z] + row;
    const Scalar* first = stage->start[z] + row;
    Scalar* to = stage->to[z] + row;
    Scalar highest = 0;
    const auto note = [&](Scalar rate, int x) {
      if (rate < 0) stage->fault.report(cells, z, row + x);
      highest = greater(highest, rate);
    };
    int x = 0;
    for (; x + lanes <= cells.x; x += lanes) {
      const State next =
          stage->updated(load(own + x, area), load(first + x, area), load(change + x, stride));
      store(next, to + x, area);
      if (!stage->is_last) continue;
      const Real rate = stage->checked_rate(next);
      if (!Real::any(rate < Real(0) || Real(highest) < rate)) continue;
      for (int i = 0; i < lanes; ++i) note(rate.value[i], x + i);
    }
    for (; x < cells.x; ++x) {
      const auto next =
          stage->updated(read_cell<fields>(own + x, area), read_cell<fields>(first + x, area),
                         read_cell<fields>(change + x, stride));
      write_cell(next, to + x, area);
      if (stage->is_last) note(stage->checked_rate(next), x);
    }
    return highest;
  }
};

}  // namespace spillway::euler
