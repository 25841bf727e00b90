#include "sim/physics/pde/expansion.hpp"

#include <numeric>
#include <utility>

#include "io/base/quantities.hpp"

namespace spillway::pde {
namespace {

Cell moved(Cell point, int axis, int halves) {
  point.at(axis) += halves;
  return point;
}

// So many points, a cell apart.
std::vector<double> points_from(double first, int count) {
  std::vector<double> points(count);
  std::iota(points.begin(), points.end(), first);
  return points;
}

// Points are in half cells from the low corner of the sample's cell.
class Expansion {
 public:
  Expansion(const Equation& equation, const Site& site, const System& system, Graph& graph)
      : equation_(equation), site_(site), system_(system), graph_(graph), half_(system.order / 2) {
    for (int a = 0; a < 3; ++a) start_.at(a) = system.fields[site.field].stagger.at(a) ? 0 : 1;
    if (site.face >= 0) start_.at(site.face / 2) = 0;
  }

  int whole() {
    try {
      return at(equation_.root(), start_);
    } catch (const FormulaError& problem) {
      throw equation_.error(problem);
    } catch (const Error& problem) {
      throw equation_.error(FormulaError(position_, "{}", problem.what()));
    }
  }

 private:
  using Form = Part::Form;

  [[nodiscard]] std::pair<int, Cell> key_of(int index, const Cell& point) const {
    return {index, equation_.part(index).is_uniform ? Cell{} : point};
  }

  // A long sum is a tree as deep as it is long, so first operands are followed in a loop.
  int at(int index, const Cell& point) {
    std::vector<int> waiting;
    for (int next = index; !known_.contains(key_of(next, point));) {
      waiting.push_back(next);
      if (equation_.part(next).form != Form::operation) break;
      next = equation_.term(next).operands.front();
    }
    for (; !waiting.empty(); waiting.pop_back()) learn(waiting.back(), point);
    return known_.at(key_of(index, point));
  }

  void learn(int index, const Cell& point) {
    const std::size_t outer = std::exchange(position_, equation_.term(index).position);
    const int node = work_out(equation_.part(index), equation_.term(index), point);
    // Terms that fold away take time and memory too.
    if (graph_.size() > most_operations || known_.size() > 10 * most_operations) {
      throw bad_input(
          "once its operators are expanded, its level has over {} operations; move parts of it "
          "into derived fields",
          format_count(most_operations));
    }
    position_ = outer;
    known_[key_of(index, point)] = node;
  }

  int work_out(const Part& part, const Term& term, const Cell& point) {
    const int first = term.operands.empty() ? 0 : term.operands.front();
    // clang-format off
    switch (part.form) {
      case Form::number:            return graph_.number(part.number);
      case Form::position:          return coordinate(part.index, point.at(part.index));
      case Form::time:              return graph_.time(site_.lead);
      case Form::field:             return read(part, point);
      case Form::operation:         return operation(term, point);
      case Form::first_derivative:  return slope(first, part.index, point);
      case Form::second_derivative: return curvature(graph_.number(0), first, part.index, point);
      case Form::laplace:           return laplace(first, point);
      case Form::upwind:            return upwind(term.operands, point);
      default:                      return mean(first, point, 0);
    }
    // clang-format on
  }

  int coordinate(int axis, int halves) {
    const Grid& grid = system_.grid;
    const bool is_on_face = site_.face >= 0 && site_.face / 2 == axis;
    const int cell =
        is_on_face ? graph_.number(site_.face % 2 * grid.cells[axis]) : graph_.cell(axis);
    return graph_.add_scaled(grid.spacing.at(axis), graph_.number(grid.origin.at(axis)),
                             graph_.operation(Operator::add, {cell, graph_.number(halves / 2.0)}));
  }

  int read(const Part& part, const Cell& point) {
    const Variable &field = system_.fields[part.index], &own = system_.fields[site_.field];
    const bool is_in_own_group = system_.stepper == Stepper::leapfrog && own.is_stepped() &&
                                 field.is_stepped() && field.group == own.group;
    Cell offset{};
    for (int a = 0; a < 3; ++a) {
      if (!part.lies_at(a, point.at(a))) {
        throw bad_input(
            "'{0}' is read between its samples along {1}; average it with mean({0}), or change "
            "where a field lies with `at`",
            field.name, system_.grid.axes.name(a));
      }
      const int halves = point.at(a) + part.shift.at(a), cells = system_.grid.cells[a];
      const double distance = std::abs(halves - start_.at(a)) / 2.0;
      if (distance > Equation::longest_reach) {
        throw bad_input(
            "this read reaches {} cells along {}; the limit is {}. Lower pde.order, or move a "
            "part into a derived field",
            distance, system_.grid.axes.name(a), Equation::longest_reach);
      }
      if (distance > cells && !system_.periodic.at(a)) {
        throw bad_input(
            "this read reaches {0} cells along {1}, which is closed and has only {2}; add cells, "
            "lower pde.order, or make {1} periodic",
            distance, system_.grid.axes.name(a), cells);
      }
      if (distance > 0 && is_in_own_group) {
        throw bad_input(
            "'{}' is in the same group of pde.sequence as '{}', whose rate may read it only at "
            "its own sample; use a derived field, or another stepper",
            field.name, own.name);
      }
      if (cells > 1 || !system_.periodic.at(a))
        offset.at(a) = (halves - (field.stagger.at(a) ? 0 : 1)) / 2;
    }
    return graph_.read(part.index, offset);
  }

  int operation(const Term& term, const Cell& point) {
    std::vector<int> operands;
    for (const int operand : term.operands) {
      operands.push_back(at(operand, point));
      const auto condition = graph_.number_of(operands.front());
      if (term.op == Operator::choose && condition)
        return at(term.operands[*condition != 0 ? 1 : 2], point);
    }
    return graph_.operation(term.op, std::move(operands));
  }

  int slope(int f, int axis, const Cell& point) {
    const int centred = equation_.part(f).lies_at(axis, point.at(axis)) ? 1 : 0;
    const int count = 2 * half_ + centred;
    const auto weights = derivative_weights(points_from((1 - count) / 2.0, count), 1);
    int sum = graph_.number(0);
    for (int k = half_; k >= 1; --k) {
      const int halves = 2 * k - 1 + centred;
      const int above = at(f, moved(point, axis, halves)),
                below = at(f, moved(point, axis, -halves));
      sum = graph_.add_difference(weights[half_ + k - 1 + centred] / system_.grid.spacing.at(axis),
                                  sum, above, below);
    }
    return sum;
  }

  int curvature(int sum, int f, int axis, const Cell& point) {
    const auto weights = derivative_weights(points_from(-half_, 2 * half_ + 1), 2);
    const double h = system_.grid.spacing.at(axis);
    for (int k = half_; k >= 1; --k) {
      const int above = at(f, moved(point, axis, 2 * k)), below = at(f, moved(point, axis, -2 * k));
      sum = graph_.add_curvature(weights[half_ + k] / (h * h), sum, above, below, at(f, point));
    }
    return sum;
  }

  int laplace(int f, const Cell& point) {
    int sum = graph_.number(0);
    for (int axis = 0; axis < 3; ++axis) sum = curvature(sum, f, axis, point);
    return sum;
  }

  // The slope from `order` points, of which the first is so many cells away.
  int biased_slope(int f, int axis, const Cell& point, int first) {
    const auto weights = derivative_weights(points_from(first, 2 * half_), 1);
    const int centre = at(f, point);
    int sum = graph_.number(0);
    for (int k = 0; k < 2 * half_; ++k) {
      sum = graph_.add_difference(weights[k] / system_.grid.spacing.at(axis), sum,
                                  at(f, moved(point, axis, 2 * (first + k))), centre);
    }
    return sum;
  }

  int upwind(const std::vector<int>& operands, const Cell& point) {
    int sum = graph_.number(0);
    for (int axis = 0; axis < 3; ++axis) {
      const int speed = at(operands[1 + system_.grid.axes(axis)], point);
      const auto known = graph_.number_of(speed);
      if (known == 0.0) continue;
      int slope = biased_slope(operands[0], axis, point, known && *known < 0 ? 1 - half_ : -half_);
      if (!known) {
        slope = graph_.operation(Operator::choose,
                                 {graph_.operation(Operator::greater, {speed, graph_.number(0)}),
                                  slope, biased_slope(operands[0], axis, point, 1 - half_)});
      }
      sum = graph_.operation(Operator::add,
                             {sum, graph_.operation(Operator::multiply, {speed, slope})});
    }
    return sum;
  }

  // Over the axes from `axis` on.
  int mean(int f, const Cell& point, int axis) {
    if (axis == 3) return at(f, point);
    if (!equation_.part(f).lies_at(axis, point.at(axis) + 1)) return mean(f, point, axis + 1);
    const int sum = graph_.operation(Operator::add, {mean(f, moved(point, axis, -1), axis + 1),
                                                     mean(f, moved(point, axis, 1), axis + 1)});
    return graph_.operation(Operator::multiply, {sum, graph_.number(0.5)});
  }

  const Equation& equation_;
  Site site_;
  const System& system_;
  Graph& graph_;
  int half_;  // Of the order.
  Cell start_{};
  std::size_t position_ = 0;  // Of the term that is being expanded.
  std::map<std::pair<int, Cell>, int> known_;
};

}  // namespace

int expand(const Equation& equation, const Site& site, const System& system, Graph& graph) {
  return Expansion(equation, site, system, graph).whole();
}

int expand_face(const Site& site, const System& system, Graph& graph) {
  const auto& value = system.fields[site.field].face_values.at(site.face);
  return value ? expand(*value, site, system, graph) : graph.number(0);
}

// Multiplies out Lagrange's polynomials, as far as their terms of second degree.
std::vector<double> derivative_weights(const std::vector<double>& points, int derivative) {
  std::vector<double> weights;
  for (const double own : points) {
    std::array<double, 3> terms{1, 0, 0};
    double divisor = 1;
    for (const double other : points) {
      if (other == own) continue;
      terms = {-other * terms[0], terms[0] - other * terms[1], terms[1] - other * terms[2]};
      divisor *= own - other;
    }
    weights.push_back(derivative * terms.at(derivative) / divisor);
  }
  return weights;
}

}  // namespace spillway::pde
