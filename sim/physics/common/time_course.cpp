#include "sim/physics/common/time_course.hpp"

namespace spillway {
namespace {

constexpr int samples_per_decade = 500, decades = 18;
constexpr double first_time = 1e-9;

struct Moment {
  double time;
  ValueRange range;
  double sum;  // Over the points, each with a weight of its own, so that any change shows.

  [[nodiscard]] double peak() const { return std::max(-range.least, range.most); }
};

std::vector<Moment> finite_moments(const Formula& formula, std::span<const Point> points) {
  constexpr Index most_points = 61;
  const Index count = std::min(std::ssize(points), most_points);
  std::vector<Moment> moments;
  for (int i = -1; i <= samples_per_decade * decades; ++i) {
    Moment moment{i < 0 ? 0 : first_time * std::pow(10.0, 1.0 * i / samples_per_decade), {}, 0};
    const Formula now = formula.at_time(moment.time);
    for (Index k = 0; k < count; ++k) {
      const auto [x, y, z] = points[(2 * k + 1) * std::ssize(points) / (2 * count)];
      const double value = now(x, y, z);
      moment.range.include({value, value});
      moment.sum += value * static_cast<double>(count + k) / static_cast<double>(count * count);
    }
    if (std::isfinite(moment.sum)) moments.push_back(moment);
  }
  return moments;
}

}  // namespace

void TimeCourse::include(const TimeCourse& other) {
  if (other.peak() > peak()) peak_time = other.peak_time;
  range.include(other.range);
  is_bounded = is_bounded && other.is_bounded;
  settles_at = std::max(settles_at, other.settles_at);
}

TimeCourse course_of(FieldFormula field, std::span<const Point> points) {
  TimeCourse course;
  for (const Point& at : points) course.range.include({field(at), field(at)});
  if (!field.is_timed() || points.empty()) return course;
  const std::vector<Moment> moments = finite_moments(field.compiled(), points);
  if (moments.empty()) return course;

  const Moment& last = moments.back();
  const Moment highest = std::ranges::max(moments, {}, &Moment::peak);
  double earlier_peak = 0;
  for (const Moment& moment : moments) {
    if (moment.time < last.time / 10) earlier_peak = std::max(earlier_peak, moment.peak());
    if (std::abs(moment.sum - last.sum) > 1e-6 * highest.peak()) course.settles_at = moment.time;
  }
  if (course.settles_at > last.time / 10) course.settles_at = INFINITY;
  course.is_bounded = highest.peak() <= 1.05 * earlier_peak;
  course.peak_time = course.is_bounded ? highest.time : 1;
  if (!course.is_bounded) return course;
  for (const Moment& moment : moments) course.range.include(moment.range);
  return course;
}

Placing placing_of(const Grid& grid) {
  return {{grid.centre(0, 0), grid.centre(1, 0), grid.centre(2, 0)},
          {grid.spacing[0], grid.spacing[1], grid.spacing[2]}};
}

}  // namespace spillway
