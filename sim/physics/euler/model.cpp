#include "sim/physics/euler/model.hpp"

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/totals.hpp"
#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/common/time_step.hpp"
#include "sim/physics/euler/gas_deck.hpp"
#include "sim/physics/euler/initial_gas.hpp"

namespace spillway::euler {
namespace {

class GasFlow final : public Physics {
 public:
  GasFlow(const Deck& deck, Problem& problem)
      : problem_(problem),
        faces_(deck["boundary"], {"periodic", "outflow", "slip", "inflow"}),
        setup_(read_setup(deck, problem.grid, faces_)),
        initial_(deck["initial"], problem.grid, setup_) {
    problem.longest_pass = CflRule::longest_interval;
    for (int axis = 0; axis < 3; ++axis)
      problem.periodic.at(axis) = setup_.bounds.edges.at(axis)[0] == Edge::periodic;
    read_cfl_rule(deck["run"]);
  }

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] WordList warnings() const { return initial_.rounding_warnings(); }

  // Stage n reads the kernels' argument n and writes the next. The last writes the state.
  PhysicsSpec add_fields() {
    // Repeated, these bytes make a slow, warm gas in either precision.
    std::vector<std::uint8_t> trial{0x3F, 0x3E, 0x3E, 0x3E, 0x40, 0x3E};
    trial.resize(components());
    PhysicsSpec spec{.radius = radius_of(setup_.method)};
    auto& ids = spec.binding.rings;
    const int stages = stages_of(setup_.method);
    for (int stage = 0; stage < stages; ++stage) {
      ids.at(stage) = problem_.fields.add(
          {.name = stage == state_ring ? "conserved" : fmt::format("stage{}", stage),
           .kind = stage == state_ring ? FieldKind::state : FieldKind::scratch,
           .components = components(),
           .type = type(),
           .trial_bytes = trial});
    }
    conserved_ = ids[state_ring];
    for (int stage = 0; stage < stages; ++stage)
      spec.stages.push_back({.reads_around = {ids.at(stage)},
                             .reads_own = {conserved_},
                             .writes = {ids.at((stage + 1) % stages)}});

    // Each stage reads a state and writes one, and all but the first read the step's start too.
    const bool is_plm = setup_.method == Reconstruction::plm;
    problem_.cost = {
        static_cast<double>((3 * stages - 1) * problem_.fields[conserved_].cell_bytes()),
        is_plm ? (setup_.fp64 ? 0.41 : 0.37) : 0.18};
    if (setup_.fp64) problem_.cost.fp64_instructions = is_plm ? 1000 : 3300;
    return spec;
  }

  // Some of the primitive variables, from `first` on.
  [[nodiscard]] Quantity primitive(const char* name, int first, int count, const char* unit) const {
    const auto decode = [this, first, count](const CellRun& cells, std::byte* out) {
      const auto as = [&]<class Scalar>(Scalar* to) {
        const Gas<Scalar> gas = setup_.gas.as<Scalar>();
        const Scalar* plane = cells.plane<Scalar>(conserved_);
        for (Index i = cells.begin; i < cells.end; ++i) {
          Conserved<Scalar, field::with_scalar> u{};
          for (int f = 0; f < components(); ++f) u[f] = plane[f * cells.area + i];
          const auto w = to_primitive(gas, u);
          to = std::copy_n(w.begin() + first, count, to);
        }
      };
      setup_.fp64 ? as(reinterpret_cast<double*>(out)) : as(reinterpret_cast<float*>(out));
    };
    return {{name, count, unit, type()}, decode};
  }

  [[nodiscard]] Facts facts() const {
    const CflRule& cfl = *problem_.cfl;
    return {{"boundaries", faces_.describe()},
            {"method", fmt::format("{} with HLLC (HLL inside shocks), {} stages, {}{}{}",
                                   setup_.method == Reconstruction::plm ? "plm" : "weno5",
                                   stages_of(setup_.method), setup_.fp64 ? "FP64" : "FP32",
                                   setup_.gas.viscosity > 0 ? ", viscous" : "",
                                   setup_.has_scalar ? ", a passive scalar" : "")},
            {"time step",
             cfl.is_fixed ? "fixed by run.time_step"
                          : fmt::format("{:g} of the stability limit, renewed every 1 to {} steps",
                                        cfl.courant, CflRule::longest_interval)}};
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(setup_, *launcher);
#endif
    return cpu_kernels(setup_);
  }

  void write_initial_state(const FieldViews& views, PlaneRange planes) const override {
    initial_.write(views[conserved_], planes);
  }

  [[nodiscard]] std::string remedy() const override {
    const std::string scalar =
        setup_.has_scalar ? ". The scalar may also have overflowed; if it is huge, use other units"
                          : "";
    if (problem_.cfl->is_fixed) {
      return "there the gas is too fast for run.time_step, or its density or pressure is not "
             "positive. Lower the step, or remove it to have one chosen" +
             scalar;
    }
    return fmt::format(
        "its density or pressure is not a positive number, even after a replay with shorter steps. "
        "Lower run.cfl, {}or raise the lowest pressure or density of the deck{}",
        setup_.fp64 ? "" : "set run.precision to \"fp64\", ", scalar);
  }

 private:
  [[nodiscard]] ValueType type() const { return setup_.fp64 ? ValueType::f64 : ValueType::f32; }
  [[nodiscard]] int components() const {
    return setup_.has_scalar ? field::with_scalar : field::without_scalar;
  }

  void read_cfl_rule(const Setting& run) {
    CflRule& cfl = problem_.cfl.emplace();
    cfl.least_rate = inflow_rate(setup_);
    const double limit = 1 / std::max(initial_.sampled_rate(), cfl.least_rate);
    problem_.time_step =
        read_time_step(run, limit, "the gas at the start").value_or(cfl.courant * limit);
    cfl.is_fixed = static_cast<bool>(run["time_step"]);
    if (cfl.is_fixed) {
      setup_.highest_rate = 1 / problem_.time_step;
    } else {
      cfl.courant = run["cfl"].positive(cfl.courant);
    }
  }

  Problem& problem_;
  FaceSettings faces_;
  Setup setup_;
  InitialGas initial_;
  FieldId conserved_;
};

// Gives the clock its first signal rate, and counts the reconstructions that fell back to first
// order.
class GasSteps final : public TimeStepControl, public Diagnostic, public History {
 public:
  GasSteps(PhysicsId<Totals> physics, const Setup& setup) : physics_(physics), setup_(setup) {}

  std::unique_ptr<Observer> observe_signal_rate(const ObserverContext& context,
                                                double& rate) const override {
    return observe_sums(context, physics_, {},
                        [&rate](Index, auto planes) { rate = total_of(planes).highest_rate; });
  }
  void accept(const StepReduction& step) override {
    fallbacks_ += static_cast<Index>(step.fallbacks);
  }

  void save(std::vector<double>& values) const override {
    values.push_back(static_cast<double>(fallbacks_));
  }
  void restore(Index /*step*/, HistoryReader& values) override {
    fallbacks_ = static_cast<Index>(values.next(0));
  }

  Facts report(Index step, Json& results) const override {
    const auto axes = std::ranges::count_if(setup_.gas.per_length, [](double v) { return v > 0; });
    const double all = static_cast<double>(setup_.bounds.cells.volume() * axes) *
                       static_cast<double>(step * stages_of(setup_.method));
    const double share = fallbacks_ > 0 ? static_cast<double>(fallbacks_) / all : 0;
    results["fallbacks"] = fallbacks_;
    results["fallback_share"] = share;
    if (fallbacks_ == 0) return {{"fallbacks", "none"}};
    return {
        {"fallbacks", fmt::format("{} reconstructions ({:.2g} % of all) were of first order, to "
                                  "keep density and pressure positive",
                                  format_count(fallbacks_), 100 * share)}};
  }

 private:
  PhysicsId<Totals> physics_;
  const Setup& setup_;
  Index fallbacks_ = 0;
};

Monitor gas_monitor(PhysicsId<Totals> physics, const Grid& grid, bool has_scalar) {
  const auto cells = static_cast<double>(grid.cells.volume());
  WordList columns{"density",    "total_energy",   "momentum_x",     "momentum_y",
                   "momentum_z", "kinetic_energy", "lowest_density", "lowest_pressure"};
  if (has_scalar) columns.emplace_back("scalar_density");
  return monitor_of_sums(physics, columns, [=](std::span<const Totals> planes) {
    const Totals total = total_of(planes);
    const auto mean = [&](int f) { return total.sum.at(f) / cells; };
    const auto momentum = [&](int axis) { return mean(field::momentum + grid.axes(axis)); };
    std::vector row{mean(field::density), mean(field::energy), momentum(0),
                    momentum(1),          momentum(2),         total.kinetic_energy / cells,
                    total.least_density,  total.least_pressure};
    if (has_scalar) row.push_back(mean(field::scalar));
    return row;
  });
}

}  // namespace

void build_model(const Deck& deck, Model& model) {
  model.problem.grid = read_grid(deck["grid"]);
  const auto gas = std::make_shared<GasFlow>(deck, model.problem);
  const auto id = model.add_physics<Totals>(gas, gas->add_fields());
  model.add<GasSteps>(id, gas->setup());

  const bool has_scalar = gas->setup().has_scalar;
  model.quantities = {gas->primitive("density", field::density, 1, "kg/m^3"),
                      gas->primitive("velocity", field::velocity, 3, "m/s"),
                      gas->primitive("pressure", field::pressure, 1, "Pa")};
  if (has_scalar) model.quantities.push_back(gas->primitive("scalar", field::scalar, 1, "1"));
  model.monitors.push_back(gas_monitor(id, model.problem.grid, has_scalar));
  model.add_facts(gas->facts());
  model.add_warnings(gas->warnings());
}

}  // namespace spillway::euler
