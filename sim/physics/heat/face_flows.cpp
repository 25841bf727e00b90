#include "sim/physics/heat/face_flows.hpp"

#include "kernels/heat/drivers.hpp"
#include "sim/physics/common/temperature_monitor.hpp"

namespace spillway::heat {
namespace {

// Heat enters a cell at 2 k (face - cell) / h^2. The kernels sum the part that changes, and the
// faces' own part is worked out once.
class FaceFlows final : public Diagnostic {
 public:
  FaceFlows(const HeatDeck& deck, FieldId temperature, FieldId resistance)
      : deck_(&deck),
        temperature_(temperature),
        resistance_(resistance),
        lines_(std::max(deck.grid.cells.y, deck.grid.cells.z)) {
    for (int named = 0; named < 6; ++named) {
      const int face = deck.grid.axes.face(named);
      if (!deck.faces.at(face / 2, face % 2).is_periodic())
        faces_.push_back(face), columns_.push_back(deck.grid.axes.face_name(face));
    }
  }

  Monitor monitor() {
    return {"heat_flows.csv", columns_, std::bind_front(&FaceFlows::observe, this),
            heat_flow_scales(deck_->grid, deck_->material.conductivities.most, deck_->span)};
  }

  Facts report(Index step, Json& results) const override {
    return row_step_ == step ? report_heat_flows(columns_, row_, results) : Facts{};
  }

 private:
  // A record has the lines of each face's cells, and then those of the faces themselves.
  std::unique_ptr<Observer> observe(const ObserverContext& context, OutputInterval interval,
                                    const Monitor::WriteRow& write) {
    const auto sum = [this, sum_lines = face_summer(context.device.launcher())](
                         Index, const FieldViews& views, PlaneRange planes, PlainSum* record) {
      const Extent n = deck_->grid.cells;
      for (const int face : faces_) {
        if (!deck_->bounds.is_odd(face / 2, face % 2)) continue;
        const bool is_end = face / 2 == 2;
        const PlaneRange lines =
            is_end ? PlaneRange{0, planes.contains(face % 2 * (n.z - 1)) ? n.y : 0} : planes;
        sum_lines({views[temperature_], views[resistance_], n, deck_->precision.fp64, face,
                   lines.begin, record + face * lines_},
                  lines.size());
        for (int line = lines.begin; line < lines.end; ++line)
          record[(6 + face) * lines_ + line].value = own_part(face, line);
      }
    };
    return std::make_unique<RecordObserver<PlainSum>>(
        interval, 12 * lines_, sum, [this, write](Index step, auto record) {
          const Point& h = deck_->grid.spacing;
          row_.clear();
          for (const int face : faces_) {
            double sum = 0;
            for (Index line = 0; line < lines_; ++line)
              sum += record[(6 + face) * lines_ + line].value - record[face * lines_ + line].value;
            row_.push_back(2 * deck_->material.conductivities.most * h[0] * h[1] * h[2] /
                           (h[face / 2] * h[face / 2]) * sum);
          }
          write(row_step_ = step, row_);
        });
  }

  double own_part(int face, int line) {
    std::vector<double>& known = own_parts_.at(face);
    known.resize(lines_, NAN);
    if (!std::isnan(known[line])) return known[line];
    const Extent n = deck_->grid.cells;
    const int axis = face / 2, along = axis == 0 ? 1 : 0;
    FieldFormula value = deck_->fixed.value_of(face), conductivity = deck_->material.conductivity;
    Cell cell{0, axis == 2 ? line : 0, line};
    cell[axis] = face % 2 * (n[axis] - 1);
    known[line] = 0;
    for (; cell[along] < n[along]; ++cell[along]) {
      Point at = deck_->grid.centre(cell[0], cell[1], cell[2]);
      const double share = conductivity(at) / deck_->material.conductivities.most;
      at[axis] += (face % 2 - 0.5) * deck_->grid.spacing[axis];
      known[line] += share * (value(at) - deck_->reference);
    }
    return known[line];
  }

  const HeatDeck* deck_;
  FieldId temperature_, resistance_;
  Index lines_;  // At most, of any face.
  std::vector<int> faces_;
  WordList columns_;
  std::array<std::vector<double>, 6> own_parts_;  // Of each line. It is NaN until it is needed.
  std::vector<double> row_;
  Index row_step_ = -1;
};

}  // namespace

void add_face_flows(Model& model, const HeatDeck& deck, FieldId temperature, FieldId resistance) {
  if (deck.faces.periodic() == std::array{true, true, true}) return;
  model.monitors.push_back(model.add<FaceFlows>(deck, temperature, resistance)->monitor());
}

}  // namespace spillway::heat
