#include "sim/solvers/field_formula.hpp"

#include <algorithm>
#include <exception>

namespace spillway {

FieldFormula::FieldFormula(const Setting& setting, std::optional<double> fallback)
    : expression_(setting.expression(fallback)), place_(setting.place()) {}

double FieldFormula::operator()(const Point& at) {
  const double value = expression_(at);
  if (std::isfinite(value)) return value;
  throw bad_input(
      "{}: is not a finite number at x = {:.6g}, y = {:.6g}, z = {:.6g}; guard it with "
      "a condition such as x > 0 ? ... : 0",
      place_, at[0], at[1], at[2]);
}

void FieldFormula::fill_row(const Grid& grid, int y, int z, std::span<double> row) {
  Point at = grid.centre(0, y, z);
  if (!expression_.varies_along(0)) return static_cast<void>(std::ranges::fill(row, (*this)(at)));
  for (std::size_t x = 0; x < row.size(); ++x) {
    at[0] = grid.centre(0, static_cast<double>(x));
    row[x] = (*this)(at);
  }
}

std::array<FieldFormula, 3> read_vector_field(const Setting& setting) {
  const auto parts = setting ? setting.items(3, "three numbers or formulas, [x, y, z]")
                             : std::vector{setting["0"], setting["1"], setting["2"]};
  return {FieldFormula(parts[0]), FieldFormula(parts[1]), FieldFormula(parts[2])};
}

void sample_cells(const Grid& grid, const std::function<void(const Point&)>& visit) {
  // A prime number of intervals does not fall in step with a periodic field.
  constexpr Index intervals = 17;
  const auto along = [&](int axis) {
    const Index last = grid.cells[axis] - 1, count = std::min(intervals, last);
    std::vector<double> places;
    for (Index i = 0; i <= count; ++i) {
      const Index cell = i * last / std::max<Index>(count, 1);
      places.push_back(grid.centre(axis, static_cast<double>(cell)));
    }
    return places;
  };
  for (const double z : along(2)) {
    for (const double y : along(1)) {
      for (const double x : along(0)) visit({x, y, z});
    }
  }
}

void for_rows(int rows, PlaneRange planes, const std::function<RowWorker()>& make_worker) {
  const Index count = Index{rows} * planes.size();
  Index first_failed = count;
  std::exception_ptr error;
#pragma omp parallel
  {
    RowWorker work;
    bool failed = false;
#pragma omp for schedule(static)
    for (Index row = 0; row < count; ++row) {
      if (failed) continue;
      try {
        if (!work) work = make_worker();
        work(static_cast<int>(row % rows), planes.begin + static_cast<int>(row / rows));
      } catch (...) {
        failed = true;
#pragma omp critical
        if (row < first_failed) first_failed = row, error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace spillway
