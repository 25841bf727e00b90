// Puts together the model of flow in a box.
#include "io/base/quantities.hpp"
#include "sim/physics/common/steady_state.hpp"
#include "sim/physics/lbm/absorbing_faces.hpp"
#include "sim/physics/lbm/blockage.hpp"
#include "sim/physics/lbm/box_geometry.hpp"
#include "sim/physics/lbm/box_lattice.hpp"
#include "sim/physics/lbm/compression.hpp"
#include "sim/physics/lbm/flow_estimates.hpp"
#include "sim/physics/lbm/flow_outputs.hpp"
#include "sim/physics/lbm/forces.hpp"
#include "sim/physics/lbm/heated_flow.hpp"
#include "sim/physics/lbm/model.hpp"
#include "sim/physics/lbm/sections.hpp"
#include "sim/physics/lbm/surface_values.hpp"
#include "sim/physics/thermal/thermal_outputs.hpp"

namespace spillway::lbm {
namespace {

// When the averages start. Checkpoints keep that step, or 0 if there are none.
class AveragingPeriod final : public Diagnostic, public History {
 public:
  explicit AveragingPeriod(const BoxGeometry& geometry)
      : averaging_(geometry.lattice.averaging),
        time_step_(geometry.units.time_step),
        last_step_(geometry.last_step()) {}

  // One sample is no mean.
  [[nodiscard]] Index first_mean_step() const {
    return averaging_.is_on && averaging_.first < last_step_ ? averaging_.first + 1 : never;
  }

  [[nodiscard]] std::string no_means(Index end) const {
    return fmt::format(
        "output.average_from: averages start at time {:.6g}, but the run goes only to time {:.6g}, "
        "at step {}, so no means are written. Give an earlier time, or go on with --resume",
        static_cast<double>(averaging_.first) * time_step_, static_cast<double>(end) * time_step_,
        end);
  }

  Facts report(Index step, Json& /*results*/) const override {
    if (step >= first_mean_step() || first_mean_step() == never) return {};
    return {Fact::warning(no_means(step))};
  }

  void save(std::vector<double>& values) const override {
    values.push_back(static_cast<double>(averaging_.first));
  }

  void restore(Index step, HistoryReader& values) override {
    const auto first = static_cast<Index>(values.next(0));
    if (!averaging_.is_on || averaging_.first > step || averaging_.first == first) return;
    throw bad_input(
        "output.average_from: the checkpoint, at time {:.6g}, holds no averages from that time on. "
        "Change it back, or set it later than the checkpoint",
        static_cast<double>(step) * time_step_);
  }

 private:
  Averaging averaging_;
  double time_step_;
  Index last_step_;
};

InitialFlow initial_flow(const BoxDeck& box, const Units& units) {
  const double per_speed = 1 / units.velocity(), per_pressure = 1 / units.pressure();
  const bool has_ambient = box.initial_ambient.level != 0 || box.initial_ambient.has_weight();
  std::array formulas{box.velocity[0], box.velocity[1], box.velocity[2], box.pressure};
  const bool is_buoyant = box.heat && box.heat->lift != Point{};
  auto temperature = is_buoyant ? std::optional(box.heat->initial) : std::nullopt;
  return [=, &box, temperatures = std::vector<double>(), grid = box.grid,
          ambient = box.initial_ambient](int y, int z, FlowRow& row) mutable {
    for (std::size_t i = 0; i < formulas.size(); ++i) {
      formulas[i].fill_row(grid, y, z, row[i]);
      for (int x = 0; i == 3 && has_ambient && x < grid.cells.x; ++x)
        row[i][x] -= ambient(grid.centre(x, y, z));
      const double scale = i < 3 ? per_speed : per_pressure;
      double* const values = row[i].data();
#pragma omp simd
      for (int x = 0; x < grid.cells.x; ++x) values[x] *= scale;
    }
    if (!temperature) return;
    // The stored momentum leads by half of the buoyancy, as by half of any force.
    temperatures.resize(grid.cells.x);
    temperature->fill_row(grid, y, z, temperatures);
    for (int a = 0; a < 3; ++a) {
      for (int x = 0; x < grid.cells.x; ++x)
        row[a][x] +=
            box.heat->lift[a] * (temperatures[x] - box.heat->neutral) / (2 * units.acceleration());
    }
  };
}

std::string box_remedy(Precision precision) {
  return std::string(precision == Precision::fixed16
                         ? "a value left the range of fixed16. Use fp32, or "
                         : "") +
         "use more cells, fluid.turbulence = \"smagorinsky\", or a higher "
         "fluid.reference_velocity, which shortens the time step";
}

Facts box_facts(const BoxDeck& box, const Lattice& lattice, const Units& units) {
  const FlowScales& scales = box.scales;
  Facts all{
      {"boundaries", box.faces.describe()},
      {"lattice",
       fmt::format("a speed of {:.4g} crosses {:.3g} cells per step; relaxation time {:.6g} steps",
                   scales.reference_speed, scales.reference_speed / units.velocity(),
                   lattice.fluid64.tau)}};
  std::ranges::copy(pressure_facts(box, units), std::back_inserter(all));
  std::ranges::move(body_facts(box.obstacles.bodies()), std::back_inserter(all));
  for (const Condition& condition : box.patches.all()) {
    if (!condition.is_opening && condition.type != "flow_rate") continue;
    all.push_back({"opening", fmt::format("{}: {}, {} cells of {}", condition.name, condition.type,
                                          format_count(condition.cells),
                                          box.grid.axes.face_name(condition.face))});
  }
  if (lattice.has_wall_model)
    all.push_back({"wall model", box.modelled.describe(box.obstacles.bodies())});
  if (lattice.averaging.is_on) {
    all.push_back(
        {"averages", fmt::format("from step {}, of every {} steps",
                                 format_count(lattice.averaging.first), lattice.averaging.every)});
  }
  return all;
}

}  // namespace

void build_box_flow(const Deck& deck, Model& model) {
  const auto geometry = model.add<BoxGeometry>(deck);
  const BoxDeck& box = geometry->box();
  const Lattice& lattice = geometry->lattice;
  model.problem.grid = box.grid;
  model.problem.time_step = geometry->units.time_step;
  const auto heat = box.heat ? std::make_shared<thermal::Thermal>(
                                   *box.heat, geometry->link_walls(),
                                   lattice.precision == Precision::fp64, model.problem)
                             : nullptr;
  const bool is_buoyant = heat && box.heat->lift != Point{};
  const Flow& flow = Flow::add_to(
      model, {geometry, initial_flow(box, geometry->units),
              add_boundary_cells(geometry->boundaries(), model.problem.fields),
              box_remedy(lattice.precision), is_buoyant ? heat->fields().temperature : FieldId{}});
  box.obstacles.add_overhead(model.overhead);

  const auto period = model.add<AveragingPeriod>(*geometry);
  add_flow_quantities(model, flow,
                      {box.ambient, needs_wide_pressure(box), period->first_mean_step()});
  model.monitors.push_back(
      monitor_of_sums(flow.id(), flow_columns(), [&flow, axes = box.grid.axes](auto planes) {
        return flow_row(flow, total_of(planes), axes);
      }));
  model.monitors.back().scales = [least = least_watched_speed(box)](auto row) {
    return flow_scales(row, least);
  };
  if (heat) {
    thermal::Thermal::add_to(model, heat, flow.fields().moments, flow.fields().next);
    geometry->then(std::bind_front(&thermal::Thermal::prepare, heat));
    add_thermal_outputs(model, *heat);
    model.add_warnings(heat_warnings(box));
  }
  add_sections(deck["section"], flow, *geometry, model);
  std::vector<Monitor> gauges;
  // An empty periodic box has no pressure drop but the initial one, which the deck shows.
  if (lattice.has_mask) model.add<DensityWatch>(flow, box.scales)->add_overhead(model);
  if (lattice.quiet.is_on()) model.add<AbsorbingFaces>(flow, *geometry)->add_to_plan(model);
  if (geometry->has_bodies()) {
    const auto balance =
        box.modelled.any_body() ? model.add<MassBalance>(flow, *geometry) : nullptr;
    if (balance) balance->add_to_plan(model);
    const auto forces = model.add<Forces>(flow, *geometry, balance.get());
    forces->add_overhead(model.overhead);
    model.monitors.push_back(forces->monitor());
    gauges.push_back(forces->gauge());
    add_blockage(box, model);
    model.add<SurfaceValues>(flow, *geometry, period->first_mean_step() != never)
        ->add_to_plan(model);
  }
  add_steady_state(deck, model, gauges, box.course.settles_at);

  model.add_facts(box_facts(box, lattice, geometry->units));
  model.add_warnings(stability_warnings(box.scales, geometry->units));
  model.add_warnings(
      box.modelled.warnings(box.faces, box.obstacles.bodies(), box.grid, box.scales));
  model.add_warnings(compression_warnings(box.scales, geometry->units));
  if (lattice.averaging.is_on && period->first_mean_step() == never)
    model.add_warnings({period->no_means(geometry->last_step())});
  model.add_warnings(mesh_warnings(box.obstacles.bodies()));
}

}  // namespace spillway::lbm
