// Places the traces of a SEG-Y model in a grid by their coordinates on the map.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kernels/common/extent.hpp"

namespace spillway::segy {

struct MapPoint {
  double x = 0, y = 0;

  MapPoint operator-(const MapPoint& other) const { return {x - other.x, y - other.y}; }
  bool operator==(const MapPoint&) const = default;
  [[nodiscard]] double length() const { return std::hypot(x, y); }
  [[nodiscard]] double cross(const MapPoint& other) const { return x * other.y - y * other.x; }
  [[nodiscard]] bool is_mainly_x() const { return std::abs(x) >= std::abs(y); }
  // Whether it points the way in which its larger coordinate rises.
  [[nodiscard]] bool rises() const { return (is_mainly_x() ? x : y) > 0; }
};

struct Coordinates {
  std::string name;              // Such as "CDP".
  std::vector<MapPoint> points;  // Of each trace.
  double resolution = 0;         // They are rounded to multiples of this.
};

// For each trace, its column of the grid: y times the cells along x, plus x.
using Columns = std::vector<int>;

// A parallelogram with a trace at each corner. Its sides are the grid's x and y.
struct SurveyFrame {
  MapPoint origin, along_x, along_y;
};

// Traces evenly spread along a line, in the order in which the line's main coordinate rises.
struct SurveyLine {
  Columns columns;
  double step = 0;
  std::string problem;  // Empty unless there is a gap, or two traces have one place.
};
SurveyLine place_on_line(const Coordinates& traces);

// The frame whose sides are nearest to the map's x and y; nothing if the traces lie on a line.
std::optional<SurveyFrame> map_frame(const Coordinates& traces);

// The frame whose corners are the traces that `columns` puts in the corners of the grid.
SurveyFrame frame_of(const Coordinates& traces, const Columns& columns, Extent cells);

// Nothing unless a grid that spans the frame has one trace at each of its columns.
std::optional<Columns> place_in_frame(const Coordinates& traces, const SurveyFrame& frame,
                                      Extent cells);

}  // namespace spillway::segy
