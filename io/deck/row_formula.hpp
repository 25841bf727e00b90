// Evaluates a formula along the rows of a grid. Most of a typical formula depends on x alone, and
// is the same in every row, or does not depend on x, and is the same along a row. Only the
// operations that join the two are done for each cell.
#pragma once

#include <span>

#include "io/deck/expression.hpp"

namespace spillway {

// Evaluating changes it, so each thread needs a copy.
class RowFormula {
 public:
  explicit RowFormula(const Expression& whole);

  // At time 0, for the cells from `first_x` on.
  void fill(const Grid& grid, int first_x, int y, int z, std::span<double> row);

 private:
  // In postfix order. It is a part that the parser evaluates, or else an operation.
  struct Step {
    Expression part{0};
    Operator op = Operator::number;
    std::vector<double> along_x;  // Of a part that depends on x alone.
  };

  void take_apart(const Expression& whole);
  void evaluate(Step& step, Point at, std::vector<double>& row) const;

  std::vector<Step> steps_;
  std::vector<double> centres_;  // Along x, of the last row.
  std::vector<std::vector<double>> stack_;
};

}  // namespace spillway
