#include "sim/physics/common/field_formula.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>

#include "io/base/interruption.hpp"
#include "sim/physics/common/grid_table.hpp"

namespace spillway {
namespace {

// Whether a value is finite, of the right sign and small enough. It has no branch, so that a loop
// can test a vector at a time.
auto value_test(Sign sign, double largest) {
  const double most = std::min(largest, std::numeric_limits<double>::max()),
               least = std::max(-most, least_allowed(sign));
  return [=](double value) { return (value >= least) & (value <= most); };
}

}  // namespace

FieldFormula::FieldFormula(const Setting& setting, std::optional<double> fallback)
    : FieldFormula(setting, setting.is_table() ? read_grid(setting.root()["grid"]) : Grid{},
                   fallback) {}

FieldFormula::FieldFormula(const Setting& setting, const Grid& grid, std::optional<double> fallback,
                           Sign sign, Timing timing, Resampling resampling)
    : place_(setting.place()), sign_(sign) {
  if (setting.is_table()) {
    file_ = std::make_shared<FieldFile>(setting, grid, sign, std::nullopt, resampling);
  } else {
    expression_ = setting.expression(fallback, timing);
  }
}

FieldFormula::FieldFormula(std::shared_ptr<FieldFile> file) : file_(std::move(file)) {}

void FieldFormula::refuse_above(double largest, std::string advice) {
  largest_ = largest;
  advice_ = std::move(advice);
  if (!file_) return;
  require_small_enough(file_->range().least);
  require_small_enough(file_->range().most);
}

void FieldFormula::require_small_enough(double value) const {
  if (std::abs(value) <= largest_) return;
  throw bad_input("{}: reaches {:.6g}, and the run can hold no more than {:.3g}; {}", place_, value,
                  largest_, advice_);
}

double FieldFormula::operator()(const Point& at, double time) {
  if (file_) {
    const auto [x, y, z] = file_->nearest_cell(at);
    return file_->planes_with(z)->row(y, z)[x];
  }
  const double value = expression_(at, time);
  if (!value_test(sign_, largest_)(value)) refuse(value, at);
  return value;
}

void FieldFormula::refuse(double value, const Point& at) const {
  if (is_allowed(value, sign_)) require_small_enough(value);
  const std::string point = expression_.axes().labelled(at);
  if (std::isfinite(value)) {
    throw bad_input("{}: is {:.6g}{}; it must be {}", place_, value,
                    is_constant() ? "" : " at " + point, requirement(sign_));
  }
  throw bad_input(
      "{}: is not a finite number at {}; guard it with a condition such as x > 0 ? ... : 0", place_,
      point);
}

void FieldFormula::fill_row(const Grid& grid, int y, int z, std::span<double> row, int first_x) {
  if (file_) {
    if (!held_ || !held_->planes.contains(z)) held_ = file_->planes_with(z);
    return static_cast<void>(std::copy_n(&held_->row(y, z)[first_x], row.size(), row.begin()));
  }
  Point at = grid.centre(0, y, z);
  if (!expression_.varies_along(0)) return static_cast<void>(std::ranges::fill(row, (*this)(at)));
  if (!rows_) rows_.emplace(expression_);
  rows_->fill(grid, first_x, y, z, row);
  const auto is_good = value_test(sign_, largest_);
  const double* const values = row.data();
  double bad = 0;  // A count, of a type that lets the loop be vectorised.
#pragma omp simd reduction(+ : bad)
  for (std::size_t x = 0; x < row.size(); ++x) bad += is_good(values[x]) ? 0.0 : 1.0;
  for (std::size_t x = 0; bad > 0 && x < row.size(); ++x) {
    if (is_good(row[x])) continue;
    at[0] = grid.centre(0, static_cast<double>(first_x + x));
    refuse(row[x], at);
  }
}

ValueRange FieldFormula::range(const Grid& grid) const {
  if (file_) return file_->range();
  const auto count = [&](int axis) {
    return expression_.varies_along(axis) ? grid.cells[axis] : 1;
  };
  std::list<ValueRange> of_threads;
  for_rows(count(1), {0, count(2)}, [&]() -> RowWorker {
    ValueRange* mine = nullptr;
#pragma omp critical
    mine = &of_threads.emplace_back();
    return
        [&grid, mine, formula = *this, row = std::vector<double>(count(0))](int y, int z) mutable {
          formula.fill_row(grid, y, z, row);
          const auto [least, most] = std::ranges::minmax(row);
          mine->include({least, most});
        };
  });
  ValueRange all;
  for (const ValueRange& part : of_threads) all.include(part);
  return all;
}

std::array<FieldFormula, 3> read_vector_field(const Setting& setting, Timing timing) {
  if (setting.is_table()) {
    const Grid grid = read_grid(setting.root()["grid"]);
    const auto component = [&](int index) {
      return FieldFormula(std::make_shared<FieldFile>(setting, grid, Sign::any, index));
    };
    return {component(0), component(1), component(2)};
  }
  const auto parts = setting.components("three numbers or formulas, [x, y, z]");
  const auto component = [&](const Setting& part) {
    return part.is_table() ? FieldFormula(part) : FieldFormula(part, {}, 0, Sign::any, timing);
  };
  std::array vector{component(parts[0]), component(parts[1]), component(parts[2])};
  const auto is_file = [](const Setting& part) { return part.is_table(); };
  if (std::ranges::any_of(vector, &FieldFormula::is_timed) && std::ranges::any_of(parts, is_file))
    throw setting.error("cannot mix a file with a formula of t; give all three as formulas");
  return vector;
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
  std::atomic<Index> first_failed = count;
  std::exception_ptr error;
#pragma omp parallel
  {
    RowWorker work;
    // The threads move through the planes together, so a file is read once and in order.
#pragma omp for schedule(monotonic : dynamic, 16)
    for (Index row = 0; row < count; ++row) {
      if (row > first_failed) continue;
      try {
        check_interruption();
        if (!work) work = make_worker();
        work(static_cast<int>(row % rows), planes.begin + static_cast<int>(row / rows));
      } catch (...) {
#pragma omp critical
        if (row < first_failed) first_failed = row, error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace spillway
