#include "sim/physics/euler/solver.hpp"

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/totals.hpp"
#include "sim/setup/settings.hpp"
#include "sim/physics/euler/gas_deck.hpp"
#include "sim/physics/euler/initial_gas.hpp"
#include "sim/physics/common/time_step.hpp"

namespace spillway::euler {
namespace {

// Where each of the output fields begins in a primitive state.
constexpr std::array shown_from{field::density, field::velocity, field::pressure, field::scalar};

class GasFlow final : public Solver {
 public:
  GasFlow(const Deck& deck, const Grid& grid)
      : faces_(deck["boundary"], {"periodic", "outflow", "slip", "inflow"}),
        setup_(read_setup(deck, grid, faces_)),
        initial_(deck["initial"], grid, setup_) {
    problem_.grid = grid;
    problem_.scheme = scheme();
    problem_.sum_bytes = sizeof(Totals);
    problem_.longest_pass = Pacing::longest_interval;
    for (int axis = 0; axis < 3; ++axis) {
      problem_.periodic.at(axis) = setup_.bounds.edges.at(axis)[0] == Edge::periodic;
    }
    // Each stage reads a state and writes one, and all but the first read the step's start too.
    problem_.bytes_per_update = static_cast<double>((3 * stages_of(setup_.method) - 1) *
                                                    problem_.scheme.cell_bytes(FieldKind::state));
    problem_.share_of_limit = setup_.method == Reconstruction::plm ? 0.37 : 0.18;
    if (setup_.fp64)
      problem_.fp64_instructions = setup_.method == Reconstruction::plm ? 1000 : 3300;
    read_pacing(deck["run"]);
  }

  [[nodiscard]] const Problem& problem() const override { return problem_; }

  [[nodiscard]] std::vector<Fact> facts() const override {
    const Pacing& pacing = *problem_.pacing;
    return {
        {"boundaries", faces_.describe()},
        {"method", fmt::format("{} with HLLC (HLL inside shocks), {} stages, {}{}{}",
                               setup_.method == Reconstruction::plm ? "plm" : "weno5",
                               stages_of(setup_.method), setup_.fp64 ? "FP64" : "FP32",
                               setup_.gas.viscosity > 0 ? ", viscous" : "",
                               setup_.has_scalar ? ", a passive scalar" : "")},
        {"time step", pacing.is_fixed
                          ? "fixed by run.time_step"
                          : fmt::format("{:g} of the stability limit, renewed every 1 to {} steps",
                                        pacing.courant, Pacing::longest_interval)}};
  }

  [[nodiscard]] WordList warnings() const override { return initial_.rounding_warnings(); }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(setup_, *launcher);
#endif
    return cpu_kernels(setup_);
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    initial_.write(rings[state_ring], planes);
  }

  [[nodiscard]] std::vector<OutputField> fields() const override {
    std::vector<OutputField> all{{"density", 1, "kg/m^3", type()},
                                 {"velocity", 3, "m/s", type()},
                                 {"pressure", 1, "Pa", type()}};
    if (setup_.has_scalar) all.push_back({"scalar", 1, "1", type()});
    return all;
  }

  void decode(std::size_t shown, const CellRun& cells, std::byte* out) const override {
    const int first = shown_from.at(shown), components = first == field::velocity ? 3 : 1;
    const auto as = [&]<class Scalar>(Scalar* to) {
      const Gas<Scalar> gas = setup_.gas.as<Scalar>();
      const Scalar* plane = (*cells.rings)[state_ring].plane<Scalar>(cells.z);
      for (Index i = cells.begin; i < cells.end; ++i) {
        Conserved<Scalar, field::with_scalar> u{};
        for (int f = 0; f < field_count(); ++f) u[f] = plane[f * cells.area + i];
        const auto w = to_primitive(gas, u);
        to = std::copy_n(w.begin() + first, components, to);
      }
    };
    setup_.fp64 ? as(reinterpret_cast<double*>(out)) : as(reinterpret_cast<float*>(out));
  }

  [[nodiscard]] WordList monitor_columns() const override {
    WordList columns{"density",    "total_energy",   "momentum_x",     "momentum_y",
                     "momentum_z", "kinetic_energy", "lowest_density", "lowest_pressure"};
    if (setup_.has_scalar) columns.emplace_back("scalar_density");
    return columns;
  }

  [[nodiscard]] std::vector<double> monitor_row(std::span<const std::byte> sums) const override {
    const auto total = total_of<Totals>(sums);
    const auto cells = static_cast<double>(problem_.grid.cells.volume());
    const auto mean = [&](int f) { return total.sum.at(f) / cells; };
    std::vector row{mean(field::density),      mean(field::energy),
                    mean(field::momentum),     mean(field::momentum + 1),
                    mean(field::momentum + 2), total.kinetic_energy / cells,
                    total.least_density,       total.least_pressure};
    if (setup_.has_scalar) row.push_back(mean(field::scalar));
    return row;
  }

  [[nodiscard]] double signal_rate(std::span<const std::byte> sums) const override {
    return total_of<Totals>(sums).highest_rate;
  }

  void count_fallbacks(Index fallbacks) override { fallbacks_ += fallbacks; }

  [[nodiscard]] std::vector<double> history() const override {
    return {static_cast<double>(fallbacks_)};
  }
  void restore(std::span<const double> history) override {
    fallbacks_ = history.empty() ? 0 : static_cast<Index>(history[0]);
  }

  std::vector<Fact> report(Index step, Json& results) const override {
    const auto axes = std::ranges::count_if(setup_.gas.per_length, [](double v) { return v > 0; });
    const double all = static_cast<double>(problem_.grid.cells.volume() * axes) *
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

  [[nodiscard]] std::string remedy() const override {
    const std::string scalar =
        setup_.has_scalar ? ". The scalar may also have overflowed; if it is huge, use other units"
                          : "";
    if (problem_.pacing->is_fixed) {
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
  [[nodiscard]] hdf5::Type type() const { return setup_.fp64 ? hdf5::Type::f64 : hdf5::Type::f32; }
  [[nodiscard]] int field_count() const {
    return setup_.has_scalar ? field::with_scalar : field::without_scalar;
  }

  [[nodiscard]] Scheme scheme() const {
    // Repeated, these bytes make a slow, warm gas in either precision.
    std::vector<std::uint8_t> trial{0x3F, 0x3E, 0x3E, 0x3E, 0x40, 0x3E};
    trial.resize(field_count());
    Scheme scheme{.radius = radius_of(setup_.method)};
    const int stages = stages_of(setup_.method);
    for (int stage = 0; stage < stages; ++stage) {
      const bool is_first = stage == 0;
      scheme.rings.push_back({.name = is_first ? "conserved" : fmt::format("stage{}", stage),
                              .holds = is_first ? FieldKind::state : FieldKind::scratch,
                              .fields = field_count(),
                              .type = type(),
                              .trial_bytes = trial});
      scheme.levels.push_back(
          {.reads_around = {stage}, .reads_own = {state_ring}, .writes = {(stage + 1) % stages}});
    }
    return scheme;
  }

  void read_pacing(const Setting& run) {
    Pacing& pacing = problem_.pacing.emplace();
    pacing.least_rate = inflow_rate(setup_);
    const double limit = 1 / std::max(initial_.sampled_rate(), pacing.least_rate);
    problem_.time_step =
        read_time_step(run, limit, "the gas at the start").value_or(pacing.courant * limit);
    pacing.is_fixed = static_cast<bool>(run["time_step"]);
    if (pacing.is_fixed) {
      setup_.highest_rate = 1 / problem_.time_step;
    } else {
      pacing.courant = run["cfl"].positive(pacing.courant);
    }
  }

  FaceSettings faces_;
  Setup setup_;
  InitialGas initial_;
  Problem problem_;
  Index fallbacks_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const Deck& deck) {
  return std::make_unique<GasFlow>(deck, read_grid(deck["grid"]));
}

}  // namespace spillway::euler
