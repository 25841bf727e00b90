#include "io/input/segy_coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace spillway::segy {
namespace {

// The share of a step by which a trace may miss its place, besides rounding.
constexpr double leeway = 0.3;

MapPoint farthest_from(const std::vector<MapPoint>& points, const MapPoint& from) {
  return std::ranges::max(points, {}, [&](const MapPoint& at) { return (at - from).length(); });
}

SurveyLine line_in_order(const Coordinates& traces, const std::vector<int>& order) {
  SurveyLine line{.columns = Columns(order.size())};
  for (int i = 0; i < std::ssize(order); ++i) line.columns[order[i]] = i;
  std::vector<double> steps;
  for (std::size_t i = 1; i < order.size(); ++i)
    steps.push_back((traces.points[order[i]] - traces.points[order[i - 1]]).length());
  const auto count = static_cast<double>(steps.size());
  const double mean = std::accumulate(steps.begin(), steps.end(), 0.0) / count;
  // Rounding makes a straight line zigzag, which lengthens its steps but not its chord.
  const MapPoint chord = traces.points[order.back()] - traces.points[order.front()];
  line.step = mean - chord.length() / count < traces.resolution / 2 ? chord.length() / count : mean;

  const double rounding = traces.resolution * (chord.x == 0 || chord.y == 0 ? 1 : 1.5);
  const auto miss = [&](double step) { return std::abs(step - mean); };
  const auto worst = std::ranges::max_element(steps, {}, miss);
  if (miss(*worst) < std::max(leeway * mean, rounding)) return line;
  const auto pair = order.begin() + (worst - steps.begin());
  const MapPoint& at = traces.points[pair[0]];
  line.problem = fmt::format(
      "traces {} and {}, near ({:.10g}, {:.10g}), are {:.6g} apart where the mean is {:.6g}",
      pair[0] + 1, pair[1] + 1, at.x, at.y, *worst, mean);
  return line;
}

}  // namespace

SurveyLine place_on_line(const Coordinates& traces) {
  const std::vector<MapPoint>& points = traces.points;
  const MapPoint end = farthest_from(points, points.front()), other = farthest_from(points, end);
  const MapPoint way = (other - end).rises() ? other - end : end - other;
  const auto progress = [&](int trace) {
    const MapPoint from_end = points[trace] - end;
    return from_end.x * way.x + from_end.y * way.y;
  };
  std::vector<int> stored(points.size());
  std::iota(stored.begin(), stored.end(), 0);
  if (progress(stored.back()) < progress(0)) std::ranges::reverse(stored);
  std::vector<int> sorted = stored;
  std::ranges::stable_sort(sorted, {}, progress);
  SurveyLine straight = line_in_order(traces, sorted);
  if (straight.problem.empty()) return straight;

  // A crooked line may turn back, and is then known only by the even steps of the file's order.
  const auto repeats = [&](int a, int b) { return points[a] == points[b]; };
  if (std::ranges::adjacent_find(sorted, repeats) != sorted.end()) return straight;
  SurveyLine crooked = line_in_order(traces, stored);
  return crooked.problem.empty() ? crooked : straight;
}

std::optional<SurveyFrame> map_frame(const Coordinates& traces) {
  // The trace that is farthest from any point is at a corner. The other two corners are the traces
  // that are farthest from a diagonal.
  const MapPoint corner = farthest_from(traces.points, traces.points.front());
  const MapPoint diagonal = farthest_from(traces.points, corner) - corner;
  const auto aside = [&](const MapPoint& at) { return diagonal.cross(at - corner); };
  const auto [right, left] = std::ranges::minmax(traces.points, {}, aside);
  if (aside(left) - aside(right) <= traces.resolution * diagonal.length()) return {};

  SurveyFrame frame{corner, right - corner, left - corner};
  if (std::abs(frame.along_x.x) * frame.along_y.length() <
      std::abs(frame.along_y.x) * frame.along_x.length()) {
    std::swap(frame.along_x, frame.along_y);
  }
  const auto turn_round = [&](MapPoint& side) {
    side = MapPoint{} - side;
    frame.origin = frame.origin - side;
  };
  if (frame.along_x.x < 0) turn_round(frame.along_x);
  if (frame.along_y.y < 0) turn_round(frame.along_y);
  return frame;
}

SurveyFrame frame_of(const Coordinates& traces, const Columns& columns, Extent cells) {
  const auto at = [&](Index column) {
    return traces.points[std::ranges::find(columns, column) - columns.begin()];
  };
  return {at(0), at(cells.x - 1) - at(0), at(cells.area() - cells.x) - at(0)};
}

std::optional<Columns> place_in_frame(const Coordinates& traces, const SurveyFrame& frame,
                                      Extent cells) {
  const double area = frame.along_x.cross(frame.along_y);
  if (area == 0) return {};
  const auto index = [&](double share, const MapPoint& side, int count) {
    const double exact = share * (count - 1), nearest = std::round(exact);
    const double rounding = traces.resolution * (count - 1) / side.length();
    const bool fits = std::abs(exact - nearest) <= std::max(leeway, rounding);
    return fits && nearest >= 0 && nearest < count ? static_cast<int>(nearest) : -1;
  };
  Columns columns;
  std::vector<bool> taken(cells.area());
  for (const MapPoint& point : traces.points) {
    const MapPoint at = point - frame.origin;
    const int x = index(at.cross(frame.along_y) / area, frame.along_x, cells.x);
    const int y = index(frame.along_x.cross(at) / area, frame.along_y, cells.y);
    if (x < 0 || y < 0 || taken[y * cells.x + x]) return {};
    columns.push_back(y * cells.x + x);
    taken[columns.back()] = true;
  }
  return columns;
}

}  // namespace spillway::segy
