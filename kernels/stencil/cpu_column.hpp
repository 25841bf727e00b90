// The CPU kernel. A thread marches a band of whole rows along z, so that the planes of the band
// stay in its cache. Faces are dealt with a row at a time, and the loop over x has no branches.
#pragma once

#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "kernels/stencil/star.hpp"

#ifdef __clang__
#define SPILLWAY_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define SPILLWAY_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef SPILLWAY_AVX512
#define SPILLWAY_WIDE [[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]]
#else
#define SPILLWAY_WIDE
#endif

namespace spillway::stencil {

// Whether all of some values are sound, in a form that lets a loop run as vectors. As integers,
// magnitudes keep their order and NaN comes last.
template <class Real>
class SoundnessCheck {
 public:
  void include(Real value) { include(std::bit_cast<Bits>(std::abs(value))); }
  void include(const SoundnessCheck& other) { include(other.largest_); }
  [[nodiscard]] bool holds() const { return is_sound(std::bit_cast<Real>(largest_)); }

 private:
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

  void include(Bits size) { largest_ = size > largest_ ? size : largest_; }

  Bits largest_ = 0;
};

template <class Stencil>
class CpuMarcher {
 public:
  using Real = typename Stencil::Real;

  CpuMarcher(const Stencil& stencil, const Bounds& bounds)
      : width_(bounds.cells.x),
        spare_rows_(Index{most_spare_rows} * (width_ + 2 * radius)),
        taper_(width_) {
    for (int x = 0; x < width_; ++x) taper_[x] = stencil.taper(0, x);
    for (int k = 0; k < 2 * radius; ++k) {
      const int x = k < radius ? k - radius : width_ + k - radius;
      const Image image = bounds.image(0, x, Stencil::mirror_gap);
      ends_[k] = {x, image.index, static_cast<Real>(image.negated ? -1 : 1)};
    }
  }

  // With `is_wide`, it uses AVX-512.
  void march(const Step<Stencil>& step, int first_row, int end_row, PlaneRange planes,
             bool is_wide) {
    const auto update = is_wide ? update_wide_row : update_narrow_row;
    const Extent cells = step.bounds.cells;
    for (int z = planes.begin; z < planes.end; ++z) {
      const Planes near = planes_around(step, z);
      const bool is_deep = z >= radius && z + radius < cells.z;
      const Real taper_z = step.stencil.taper(2, z);
      for (int y = first_row; y < end_row; ++y) {
        const Rows rows = is_deep && y >= radius && y + radius < cells.y
                              ? rows_around<true>(step, near, y)
                              : rows_around<false>(step, near, y);
        const Index ahead = Index{y + rows_ahead < cells.y ? rows_ahead : 0} * width_;
        const Real taper = step.stencil.taper(1, y) * taper_z;
        if (update(step.stencil, rows, taper_.data(), taper, width_, ahead)) continue;
        const auto* bad = std::find_if_not(rows.out, rows.out + width_, is_sound<Real>);
        step.fault.report(cells, z, bad - near.out);
      }
    }
  }

 private:
  static constexpr int radius = Stencil::radius, span = 2 * radius + 1;
  static constexpr int rows_ahead = 2;
  static constexpr int most_spare_rows = Stencil::around + 4 * radius;

  // A cell beyond an end of a row.
  struct End {
    int x, image;
    Real sign;
  };

  struct Planes {
    const Real* around[Stencil::around][span];
    bool negated[span];
    std::array<const Real*, Stencil::own> own;
    Real* out;
  };

  struct Rows {
    const Real* centre[Stencil::around];  // With its images beyond both ends.
    const Real* along[Stencil::around][2][span];
    std::array<const Real*, Stencil::own> own;
    Real* out;
  };

  static Planes planes_around(const Step<Stencil>& step, int z) {
    Planes planes{};
    for (int k = 0; k < span; ++k) {
      const Image image = step.image(2, z + k - radius);
      planes.negated[k] = image.negated;
      for (int i = 0; i < Stencil::around; ++i) {
        planes.around[i][k] = step.rings[Stencil::around_ring(i)].template plane<Real>(image.index);
      }
    }
    for (int i = 0; i != Stencil::own; ++i) {
      planes.own[i] = step.rings[Stencil::own_ring(i)].template plane<Real>(z);
    }
    planes.out = step.rings[next_ring].template plane<Real>(z);
    return planes;
  }

  // A deep row has no face within the radius in y or z.
  template <bool Deep>
  Rows rows_around(const Step<Stencil>& step, const Planes& planes, int y) {
    Real* spare = spare_rows_.data() + radius;
    const auto take_spare = [&] { return std::exchange(spare, spare + width_ + 2 * radius); };
    const auto with_sign = [&](const Real* row, bool negated) -> const Real* {
      if (Deep || !negated) return row;
      Real* copy = take_spare();
      std::transform(row, row + width_, copy, std::negate<>());
      return copy;
    };
    const Index start = Index{y} * width_;
    Rows rows;
    for (int i = 0; i < Stencil::around; ++i) {
      const Real* plane = planes.around[i][radius];
      Real* centre = take_spare();
      std::copy_n(plane + start, width_, centre);
      for (const End& end : ends_)
        centre[end.x] = plane[start + end.image] * (i == 0 ? end.sign : 1);
      rows.centre[i] = centre;
      SPILLWAY_UNROLL
      for (int k = 0; k < span; ++k) {
        const Image row = Deep ? Image{y + k - radius, false} : step.image(1, y + k - radius);
        rows.along[i][0][k] = with_sign(plane + Index{row.index} * width_, i == 0 && row.negated);
        rows.along[i][1][k] = with_sign(planes.around[i][k] + start, i == 0 && planes.negated[k]);
      }
    }
    for (int i = 0; i != Stencil::own; ++i) rows.own[i] = planes.own[i] + start;
    rows.out = planes.out + start;
    return rows;
  }

  // Returns whether all values are sound. Arguments are copies, which the stores cannot alias.
  // GCC does not flatten what a function that is always inlined calls, so this is not one.
  static bool update_row(const Stencil stencil, const Rows rows, const Real* taper_x, Real taper_yz,
                         Index width, Index ahead) {
    constexpr int line = 64 / sizeof(Real), second_level = 2;
    SoundnessCheck<Real> checks[line];
    const auto update = [&](Index x, SoundnessCheck<Real>& check) {
      const auto at = [&](int i, int axis, int offset) {
        return axis == 0 || offset == 0 ? rows.centre[i][x + offset]
                                        : rows.along[i][axis - 1][radius + offset][x];
      };
      const auto own = [&](int i) { return rows.own[i][x]; };
      const Real value = stencil.next(stencil.across(at), at, own, taper_x[x] * taper_yz);
      rows.out[x] = without_dust(value);
      check.include(value);
    };
    Index x = 0;
    for (; x + line <= width; x += line) {
      // The rows that come from memory. Among so many streams, the processor misses them.
      for (const auto& ring : rows.along)
        __builtin_prefetch(ring[1][span - 1] + x + ahead, 0, second_level);
      for (const Real* row : rows.own) __builtin_prefetch(row + x + ahead, 0, second_level);
      SPILLWAY_INDEPENDENT
#pragma GCC unroll 1
      for (int i = 0; i < line; ++i) update(x + i, checks[i]);
    }
    SPILLWAY_INDEPENDENT
    for (int i = 0; i < width - x; ++i) update(x + i, checks[i]);
    SoundnessCheck<Real> all;
#pragma GCC unroll 1
    for (const auto& check : checks) all.include(check);
    return all.holds();
  }

  [[gnu::flatten]] static bool update_narrow_row(const Stencil& stencil, const Rows& rows,
                                                 const Real* taper_x, Real taper_yz, Index width,
                                                 Index ahead) {
    return update_row(stencil, rows, taper_x, taper_yz, width, ahead);
  }
  [[gnu::flatten]] SPILLWAY_WIDE static bool update_wide_row(const Stencil& stencil,
                                                             const Rows& rows, const Real* taper_x,
                                                             Real taper_yz, Index width,
                                                             Index ahead) {
    return update_row(stencil, rows, taper_x, taper_yz, width, ahead);
  }

  int width_;
  std::array<End, 2 * radius> ends_{};
  std::vector<Real> spare_rows_, taper_;
};

}  // namespace spillway::stencil
