// Puts together the model of creeping flow through a rock.
#include <nlohmann/json.hpp>
#include <numbers>

#include "kernels/lbm/drivers.hpp"
#include "sim/physics/lbm/convergence_history.hpp"
#include "sim/physics/lbm/flow_outputs.hpp"
#include "sim/physics/lbm/model.hpp"
#include "sim/physics/lbm/pore_packing.hpp"
#include "sim/physics/lbm/rock.hpp"

namespace spillway::lbm {
namespace {

constexpr double square_metres_per_millidarcy = 9.869233e-16;

// Samples the permeability, steers the extrapolation by it, and ends the run when it has settled.
class Permeability final : public Diagnostic, public History, public StopCriterion {
 public:
  Permeability(const Flow& flow, const Rock& rock)
      : physics_(flow.id()),
        rock_(rock),
        sample_(rock.sample()),
        history_(rock.axis(), sample_.request().tolerance, rock.lattice.is_extrapolated) {}

  // Darcy's law for the flow along each axis, with the velocity averaged over the whole sample.
  [[nodiscard]] Point column_of(const FlowSums& total) const {
    Point column{};
    for (int axis = 0; axis < 3; ++axis) {
      const double mean = total.velocity[axis] / static_cast<double>(sample_.volume());
      column.at(axis) = lattice_viscosity(exact_wall_tau) * mean /
                        rock_.lattice.fluid64.force[rock_.axis()] * rock_.units.spacing *
                        rock_.units.spacing;
    }
    return column;
  }

  std::unique_ptr<Observer> observer(const ObserverContext& context) override {
    kernels_ = &context.kernels_of<FlowKernels>(physics_);
    kernels_->set_extrapolation(history_.extrapolation());
    return observe_sums(context, physics_, OutputInterval(ConvergenceHistory::sample_steps),
                        [this](Index step, auto planes) {
                          const FlowSums total = total_of(planes);
                          const Point column = column_of(total);
                          history_.add(step, {column, diffusion_steps(column.at(rock_.axis())),
                                              total.jump_squared});
                          kernels_->set_extrapolation(history_.extrapolation());
                        });
  }

  [[nodiscard]] Convergence convergence(Index step) const override {
    if (rock_.wet_count() == 0) return Convergence{.reached = true};
    Convergence now = history_.convergence(
        step, sample_.request().all_axes ? usual_steps(0) + usual_steps(1) + usual_steps(2)
                                         : usual_steps(rock_.axis()));
    now.status = "no estimate yet";
    if (const auto latest = history_.latest()) {
      now.status = fmt::format("{:.5g} mD, error {:.1e}", *latest / square_metres_per_millidarcy,
                               history_.settling(step).error);
    }
    return now;
  }

  [[nodiscard]] bool is_met_by(const Json& results) const override {
    return sample_.request().is_met_by(results);
  }

  void save(std::vector<double>& values) const override {
    std::ranges::copy(history_.saved(), std::back_inserter(values));
  }
  void restore(Index /*step*/, HistoryReader& values) override {
    history_ = {rock_.axis(), history_.tolerance(), rock_.lattice.is_extrapolated};
    history_.restore(values.rest());
    kernels_->set_extrapolation(history_.extrapolation());
  }

  Facts report(Index step, Json& results) const override {
    const bool blocked = rock_.wet_count() == 0;
    const double value = blocked ? 0 : history_.latest().value_or(0);
    const double error = blocked ? 0 : history_.settling(step).error;
    sample_.report(results);
    results["permeability_m2"] = value;
    results["permeability_md"] = value / square_metres_per_millidarcy;
    results["estimated_error"] = error;
    results["converged"] = convergence(step).reached;
    results["axis"] = std::string{sample_.request().axis_name()};
    results["pressure_gradient"] = rock_.pressure_gradient();
    const std::optional<Point> column = blocked ? Point{} : history_.column();
    if (rock_.is_periodic() && column)
      results["tensor_column_m2"] = sample_.request().axes(*column);
    if (const auto note = sample_.blockage()) {
      results["note"] = *note;
      return {{"permeability", "0: " + *note}};
    }
    return {{"permeability", fmt::format("{:.5g} mD ({:.5g} m^2) along {}, estimated error {:.1e}",
                                         value / square_metres_per_millidarcy, value,
                                         sample_.request().axis_name(), error)}};
  }

  void write_files(const std::filesystem::path& folder) const override {
    sample_.write_files(folder);
  }

 private:
  // The time that pressure takes to diffuse along a uniform sample of this permeability.
  [[nodiscard]] double diffusion_steps(double square_metres) const {
    const Extent n = rock_.lattice.cells;
    const double length = rock_.is_periodic() ? std::max({n.x, n.y, n.z}) / 2.0 : n[rock_.axis()];
    const double cells_squared = square_metres / (rock_.units.spacing * rock_.units.spacing);
    const double diffusivity =
        cells_squared / (3 * lattice_viscosity(exact_wall_tau) * sample_.connected_share());
    return diffusivity > 0 ? length * length / (std::numbers::pi * std::numbers::pi * diffusivity)
                           : 0;
  }

  // Pressure diffuses along the sample, which takes a time that goes as its length squared
  // unless it is extrapolated.
  [[nodiscard]] Index usual_steps(int axis) const {
    const Index length = rock_.lattice.cells[axis];
    return std::max(length * (rock_.lattice.is_extrapolated ? 35 : length / 2),
                    4 * ConvergenceHistory::test_steps);
  }

  PhysicsId<FlowSums> physics_;
  const Rock& rock_;
  const Sample& sample_;
  ConvergenceHistory history_;
  FlowKernels* kernels_ = nullptr;
};

Facts rock_facts(const Rock& rock) {
  const int slots = rock.lattice.pore_slots;
  return {{"boundaries", fmt::format("flow along {}; {}", rock.sample().request().axes_text(),
                                     rock.is_periodic() ? "all faces periodic"
                                                        : "sides sealed, ends as mirrors")},
          {"fluid", fmt::format("water, under {:.4g} Pa/m", rock.pressure_gradient())},
          {"layout",
           slots > 0 ? fmt::format("pores alone, at most {} in a plane", slots) : "every voxel"}};
}

}  // namespace

void build_permeability(const Deck& deck, Model& model) {
  for (const char* name : {"fluid", "boundary", "initial", "body"}) {
    if (deck[name]) throw deck[name].error("[permeability] sets this itself; remove the table");
  }
  const auto rock = model.add<Rock>(deck["permeability"]);
  const Sample& sample = rock->sample();

  Problem& problem = model.problem;
  problem.grid = sample.scan().grid();
  problem.longest_pass = ConvergenceHistory::test_steps;
  const Flow& flow = Flow::add_to(
      model, {.geometry = rock,
              .remedy = "creeping flow should never do so; please report this with the image"});
  if (rock->lattice.pore_slots > 0) problem.packing = std::make_shared<PorePacking>(flow, problem);
  add_flow_quantities(model, flow, {});

  const auto permeability = model.add<Permeability>(flow, *rock);
  WordList columns = flow_columns();
  columns.emplace_back("permeability_m2");
  model.monitors.push_back(
      monitor_of_sums(flow.id(), columns, [&flow, rock, permeability](auto planes) {
        const FlowSums total = total_of(planes);
        std::vector<double> row = flow_row(flow, total, rock->sample().request().axes);
        row.push_back(permeability->column_of(total).at(rock->axis()));
        return row;
      }));

  model.overhead = sample.overhead();
  model.add_facts(sample.facts());
  model.add_facts(rock_facts(*rock));
}

}  // namespace spillway::lbm
