#include "sim/physics/pde/sampler.hpp"

#include <utility>

#include "kernels/pde/cpu_rows.hpp"

namespace spillway::pde {

class Sampler::Worker {
 public:
  Worker(const Sampler& sampler, double time)
      : sampler_(&sampler),
        grid_(sampler.system_->grid),
        time_(time),
        machine_(sampler.program_, true, grid_.cells.x),
        file_(sampler.is_start_ ? sampler.field_->file : std::nullopt),
        row_(grid_.cells.x) {
    machine_.start(0, machine_.width(), time);
  }

  std::span<const double> row(int y, int z) {
    if (file_) {
      file_->fill_row(grid_, y, z, row_);
    } else {
      evaluate(y, z);
    }
    if (sampler_->is_start_) pin(y, z);
    check(y, z);
    return row_;
  }

 private:
  void evaluate(int y, int z) {
    const int width = machine_.width(), cells = grid_.cells.x;
    for (int x = 0; x < cells; x += width) {
      if (width < cells) machine_.start(x, std::min(width, cells - x), time_);
      if (std::exchange(plane_, z) != z || width < cells) machine_.enter_plane(z);
      machine_.run_row(y);
      std::copy_n(static_cast<const double*>(machine_.result(0)), std::min(width, cells - x),
                  &row_[x]);
    }
  }

  void pin(int y, int z) {
    const Input& field = sampler_->faces_;
    const Cell row{0, y, z};
    for (const int axis : grid_.axes(Cell{0, 1, 2})) {
      if (!field.bounds[axis].is_pinned() || row.at(axis) != 0) continue;
      for (int x = 0; x < (axis == 0 ? 1 : grid_.cells.x); ++x)
        row_[x] = field.faces->at(2 * axis).value({x, y, z}, time_ + field.lead);
    }
  }

  void check(int y, int z) const {
    const Precision precision = sampler_->system_->precision;
    const double largest = sampler_->is_start_ ? precision.largest() : Precision{true}.largest();
    const auto bad =
        std::ranges::find_if_not(row_, [=](double v) { return std::abs(v) <= largest; });
    if (bad == row_.end()) return;
    Point at = grid_.centre(static_cast<double>(bad - row_.begin()), y, z);
    for (int a = 0; a < 3; ++a)
      at.at(a) -= sampler_->field_->stagger.at(a) ? grid_.spacing.at(a) / 2 : 0;
    throw bad_input("{}: is {:.6g} at {}; {}", sampler_->place_, *bad, grid_.axes.labelled(at),
                    std::isfinite(*bad) ? precision.or_fp64("use other units")
                                        : "guard it with a condition such as x > 0 ? ... : 0");
  }

  const Sampler* sampler_;
  Grid grid_;
  double time_;
  RowMachine machine_;
  std::optional<FieldFormula> file_;
  std::vector<double> row_;
  int plane_ = -1;
};

Sampler::Sampler(const FieldFacts& facts, int field, const std::optional<Equation>& formula,
                 const char* key)
    : system_(&facts.system()),
      field_(&system_->fields[field]),
      faces_(facts.input(field, {}, system_->lead(field))),
      place_(field_->table[key].place()) {
  Graph graph(system_->precision);
  program_ = graph.program(
      {formula ? expand(*formula, {field, faces_.lead}, *system_, graph) : graph.number(0)});
}

Sampler Sampler::of_start(const FieldFacts& facts, int field) {
  const Variable& own = facts.system().fields[field];
  Sampler sampler = of_exact(facts, field);
  if (!own.is_stepped()) {
    sampler = {facts, field, own.formula, "value"};
  } else if (own.initial) {
    sampler = {facts, field, own.initial, "initial"};
  }
  sampler.is_start_ = true;
  return sampler;
}

Sampler Sampler::of_exact(const FieldFacts& facts, int field) {
  return {facts, field, facts.system().fields[field].exact, "exact"};
}

void Sampler::for_each_row(PlaneRange planes, double time, const RowVisitor& visit) const {
  const Extent n = system_->grid.cells;
  for_rows(n.y, planes, [&]() -> RowWorker {
    return [&, worker = std::make_shared<Worker>(*this, time)](int y, int z) {
      visit(y, z, worker->row(y, wrap(z, n.z)));
    };
  });
}

}  // namespace spillway::pde
