// A field that a deck gives as a number, a formula or a file.
#pragma once

#include <functional>
#include <span>

#include "io/deck/deck.hpp"
#include "io/deck/row_formula.hpp"
#include "io/input/field_file.hpp"

namespace spillway {

// Evaluating changes it, so each thread needs a copy. Copies share a file.
class FieldFormula {
 public:
  // A file is put on the deck's [grid].
  explicit FieldFormula(const Setting& setting, std::optional<double> fallback = 0);
  FieldFormula(const Setting& setting, const Grid& grid, std::optional<double> fallback,
               Sign sign = Sign::any, Timing timing = Timing::fixed, Resampling resampling = {});
  explicit FieldFormula(std::shared_ptr<FieldFile> file);
  explicit FieldFormula(Expression expression) : expression_(std::move(expression)) {}

  [[nodiscard]] bool is_constant() const { return !file_ && expression_.is_constant(); }
  [[nodiscard]] bool is_timed() const { return expression_.is_timed(); }
  // Null for a number or a formula.
  [[nodiscard]] FieldFile* file() const { return file_.get(); }
  // Not of a file.
  [[nodiscard]] Formula compiled() const { return expression_.compiled(); }

  // Has values above this magnitude refused too. `advice` ends the message.
  void refuse_above(double largest, std::string advice);

  // All three refuse a value that is not finite or has the wrong sign, naming the key and the
  // point. Between cells, a file gives the nearest one's value. The others are for time 0.
  double operator()(const Point& at, double time = 0);
  void fill_row(const Grid& grid, int y, int z, std::span<double> row, int first_x = 0);
  // Over every cell.
  [[nodiscard]] ValueRange range(const Grid& grid) const;

 private:
  void require_small_enough(double value) const;
  [[noreturn]] void refuse(double value, const Point& at) const;

  Expression expression_;
  std::optional<RowFormula> rows_;
  std::string place_, advice_;
  double largest_ = INFINITY;
  Sign sign_ = Sign::any;
  std::shared_ptr<FieldFile> file_;
  std::shared_ptr<const FieldFile::Planes> held_;
};

// Three fields, which are 0 if the setting is absent; or one HDF5 dataset of vectors.
std::array<FieldFormula, 3> read_vector_field(const Setting& setting,
                                              Timing timing = Timing::fixed);

// Calls `visit` at a few thousand cell centres spread over the grid, its edges included.
void sample_cells(const Grid& grid, const std::function<void(const Point&)>& visit);

// Runs `make_worker()(y, z)` for every row of the planes, with one worker on each thread. If rows
// throw, the first one's error is thrown.
using RowWorker = std::function<void(int y, int z)>;
void for_rows(int rows, PlaneRange planes, const std::function<RowWorker()>& make_worker);

}  // namespace spillway
