// A field that a deck gives as a number or a formula of position.
#pragma once

#include <functional>
#include <span>

#include "io/deck.hpp"
#include "io/grid.hpp"

namespace spillway {

// Evaluating changes it, so each thread needs a copy.
class FieldFormula {
 public:
  explicit FieldFormula(const Setting& setting, std::optional<double> fallback = 0);

  [[nodiscard]] bool is_constant() const { return expression_.is_constant(); }

  // Both refuse a value that is not finite, naming the key and the point.
  double operator()(const Point& at);
  void fill_row(const Grid& grid, int y, int z, std::span<double> row);

 private:
  Expression expression_;
  std::string place_;
};

// Three formulas, which are 0 if the setting is absent.
std::array<FieldFormula, 3> read_vector_field(const Setting& setting);

// Calls `visit` at a few thousand cell centres spread over the grid, its edges included.
void sample_cells(const Grid& grid, const std::function<void(const Point&)>& visit);

// Runs `make_worker()(y, z)` for every row of the planes, with one worker on each thread. If rows
// throw, the first one's error is thrown.
using RowWorker = std::function<void(int y, int z)>;
void for_rows(int rows, PlaneRange planes, const std::function<RowWorker()>& make_worker);

}  // namespace spillway
