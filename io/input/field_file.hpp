// A field in a file: checked as a whole once, then read a few planes at a time.
#pragma once

#include <cmath>
#include <limits>

#include "io/base/grid.hpp"
#include "io/input/array_source.hpp"

namespace spillway {

enum class Sign : std::uint8_t { any, non_negative, positive };

constexpr double least_allowed(Sign sign) {
  if (sign == Sign::any) return std::numeric_limits<double>::lowest();
  return sign == Sign::non_negative ? 0 : std::numeric_limits<double>::denorm_min();
}

inline bool is_allowed(double value, Sign sign) {
  return std::isfinite(value) && value >= least_allowed(sign);
}

// "greater than 0"
std::string requirement(Sign sign);

struct ValueRange {
  double least = INFINITY, most = -INFINITY;

  void include(const ValueRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

// How a file that has a `spacing` or an `origin` of its own is put on the grid.
struct Resampling {
  bool averages_inverse = false;
  // Without an `origin`, the two grids share their first sample in place of their low corner.
  bool shares_first_sample = false;
};

class FieldFile {
 public:
  struct Planes {
    PlaneRange planes;
    Extent cells;
    std::vector<double> values;

    [[nodiscard]] Index offset(int y, int z) const {
      return (z - planes.begin) * cells.area() + Index{y} * cells.x;
    }
    [[nodiscard]] std::span<const double> row(int y, int z) const {
      return std::span(values).subspan(offset(y, z), cells.x);
    }
  };

  // Reads the file through. Refuses a wrong shape, and a value that is not allowed, with its cell.
  FieldFile(const Setting& table, const Grid& grid, Sign sign, std::optional<int> component = {},
            Resampling resampling = {});

  [[nodiscard]] const ValueRange& range() const { return range_; }
  [[nodiscard]] Cell nearest_cell(const Point& at) const;

  // A batch that includes plane z. Any thread may call this; it is quickest when z rises.
  std::shared_ptr<const Planes> planes_with(int z);

  // From now on, no plane is read twice. That takes up to `whole_bytes()`.
  void keep_planes() { keeps_planes_ = true, newest_ = nullptr; }
  [[nodiscard]] Index whole_bytes() const { return grid_.cells.volume() * Index{sizeof(double)}; }

 private:
  // With no resampling.
  FieldFile(std::unique_ptr<ArraySource> source, const Setting& table, const Grid& grid, Sign sign);

  static std::unique_ptr<ArraySource> open(const Setting& table, const Grid& grid, Sign sign,
                                           std::optional<int> component, Resampling resampling);

  std::unique_ptr<ArraySource> source_;
  Grid grid_;
  ValueRange range_;
  int batch_planes_;
  // The last batch is kept; the one before it lives on while a thread still holds it.
  std::shared_ptr<const Planes> newest_;
  std::weak_ptr<const Planes> older_;
  bool keeps_planes_ = false;
  std::vector<std::shared_ptr<const Planes>> kept_;
};

}  // namespace spillway
