#include "sim/physics/thermal/thermal_outputs.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "sim/physics/common/temperature_monitor.hpp"

namespace spillway::thermal {
namespace {

double span_of(const ThermalDeck& deck) { return deck.temperatures.most - deck.temperatures.least; }

Quantity temperature_of(const Thermal& heat, bool shows_fp64) {
  const auto decode = [&heat, shows_fp64](const CellRun& cells, std::byte* out) {
    const auto copy = [&]<class Stored, class Shown>(Stored, Shown) {
      const Stored* stored = cells.plane<Stored>(heat.fields().temperature);
      std::transform(
          stored + cells.begin, stored + cells.end, reinterpret_cast<Shown*>(out),
          [&](Stored value) { return static_cast<Shown>(value + heat.deck().reference); });
    };
    const auto show = [&](auto stored) {
      shows_fp64 ? copy(stored, double{}) : copy(stored, float{});
    };
    heat.setup().fp64 ? show(double{}) : show(float{});
  };
  return {{"temperature", 1, "K", shows_fp64 ? ValueType::f64 : ValueType::f32},
          decode,
          [&heat](const CellRun& cells, Index cell) {
            return (cells.plane<Kind>(heat.fields().kinds)[cell] & inert_bit) != 0;
          }};
}

class HeatFlowTable final : public Diagnostic {
 public:
  HeatFlowTable(const Thermal& heat, double time_step)
      : heat_(&heat),
        deck_(&heat.deck()),
        time_step_(time_step),
        scales_(
            heat_flow_scales(deck_->grid, deck_->material.conductivities.most, span_of(*deck_))) {}

  Monitor monitor() {
    const auto observer = [this](const ObserverContext& context, OutputInterval interval,
                                 const Monitor::WriteRow& write) {
      auto& kernels = context.kernels_of<ThermalKernels>(heat_->id());
      const auto columns = static_cast<int>(deck_->conditions.columns.size());
      const auto sum = [this, &context, &kernels, columns](Index step, const FieldViews& views,
                                                           PlaneRange planes, HeatFlow* record) {
        kernels.sum_heat_flows({context.problem.step.bindings[heat_->id().index].bind(views),
                                views.raw_items(heat_->fields().contacts, planes), planes,
                                context.clock.time_at(step), deck_->datum - deck_->reference,
                                columns, record + Index{planes.begin} * columns});
      };
      return std::make_unique<RecordObserver<HeatFlow>>(interval,
                                                        Index{deck_->grid.cells.z} * columns, sum,
                                                        [this, write](Index step, auto planes) {
                                                          take(step, planes);
                                                          write(step, row_);
                                                        });
    };
    return {"heat_flows.csv", deck_->conditions.columns, observer, scales_};
  }

  Facts report(Index step, Json& results) const override {
    if (row_step_ != step) return {};
    const WordList& columns = deck_->conditions.columns;
    Facts lines = report_heat_flows(columns, row_, results);
    const HeatFlow all = total_of(std::span<const HeatFlow>(flows_));
    // The fluid that circles through an outlet is a small part of that which comes from the inlets.
    if (all.unheld > 0.05 * all.entering &&
        std::ranges::any_of(row_, [](double heat) { return heat != 0; })) {
      const auto worst = std::ranges::max_element(flows_, {}, &HeatFlow::unheld) - flows_.begin();
      lines.push_back(Fact::warning(fmt::format(
          "{:.0f} % of the fluid that enters comes through {}, which has no temperature, so it "
          "takes that of the cell inside; give the face a temperature",
          100 * flows_[worst].unheld / all.entering, columns[worst])));
    }
    const double sum = std::reduce(row_.begin(), row_.end());
    if (deck_->is_steady && !deck_->has_sources() && sum != 0) {
      const double share = std::abs(sum) / scales_(row_).front();
      results["heat_imbalance"] = share;
      if (share > 0.01) {
        lines.push_back(Fact::warning(
            fmt::format("the heat flows are out of balance by {:.2g} % of the largest. If the run "
                        "has converged, lower run.steady or use more cells",
                        100 * share)));
      }
    }
    return lines;
  }

 private:
  void take(Index step, std::span<const HeatFlow> planes) {
    const HeatConditions& conditions = deck_->conditions;
    flows_.assign(conditions.columns.size(), {});
    for (std::size_t i = 0; i < planes.size(); ++i) flows_[i % flows_.size()].merge(planes[i]);
    const Point& spacing = deck_->grid.spacing;
    const double unit =
        deck_->material.capacities.most * spacing[0] * spacing[1] * spacing[2] / time_step_;
    row_.clear();
    for (const HeatFlow& flow : flows_) row_.push_back(unit * flow.heat);
    for (std::size_t i = 0; const std::optional<Conductor>& conductor : conditions.conductors) {
      const int column = conditions.bodies[i++].column;
      if (conductor && conductor->power)
        row_[column] = FieldFormula(*conductor->power)({}, static_cast<double>(step) * time_step_);
    }
    row_step_ = step;
  }

  const Thermal* heat_;
  const ThermalDeck* deck_;
  double time_step_;
  Monitor::Scales scales_;
  std::vector<HeatFlow> flows_;
  std::vector<double> row_;
  Index row_step_ = -1;
};

Facts thermal_facts(const ThermalDeck& deck, double time_step) {
  Facts facts{
      {"heat",
       fmt::format("diffusivity {:.6g}; the time step is {:.2g} of its stability limit of {:.6g}",
                   deck.material.highest_diffusivity, time_step / deck.stability_limit(),
                   deck.stability_limit())}};
  if (std::ranges::any_of(deck.conditions.faces,
                          [](const HeatCondition& face) { return face.touch >= Touch::inlet; }))
    facts.push_back(
        {"heat flows",
         fmt::format("the heat that the fluid carries counts from a temperature of {:.9g}",
                     deck.datum)});
  if (deck.hastens_solids())
    facts.push_back({"solids",
                     "they take a short cut to the steady state, so earlier temperatures are not "
                     "those of real time"});
  return facts;
}

}  // namespace

void add_thermal_outputs(Model& model, const Thermal& heat) {
  const ThermalDeck& deck = heat.deck();
  // FP32 would leave fewer than three digits of the differences between true temperatures.
  const bool shows_fp64 =
      heat.setup().fp64 || 1000 * 0x1p-24 * std::abs(deck.reference) > span_of(deck);
  model.quantities.push_back(temperature_of(heat, shows_fp64));
  model.monitors.push_back(temperature_monitor(heat.id(), deck.reference, span_of(deck),
                                               [](const Totals& total) { return total.count; }));
  if (!deck.conditions.columns.empty())
    model.monitors.push_back(model.add<HeatFlowTable>(heat, model.problem.time_step)->monitor());
  model.add_facts(thermal_facts(deck, model.problem.time_step));
}

}  // namespace spillway::thermal
