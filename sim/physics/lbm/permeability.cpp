#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/observables.hpp"
#include "kernels/lbm/pores.hpp"
#include "sim/geometry/connectivity.hpp"
#include "sim/geometry/pore_image.hpp"
#include "sim/geometry/round_core.hpp"
#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/lbm/convergence_history.hpp"
#include "sim/physics/lbm/flow_solver.hpp"
#include "sim/physics/lbm/lattice_setup.hpp"
#include "sim/physics/lbm/pore_packing.hpp"
#include "sim/physics/lbm/solver.hpp"

namespace spillway::lbm {
namespace {

// Creeping flow does not depend on the fluid. Water gives the outputs their units.
constexpr double water_viscosity = 1e-6, water_density = 1000;
constexpr double square_metres_per_millidarcy = 9.869233e-16;

const WordList axis_words{"x", "y", "z", "all"};

double read_tolerance(const Setting& setting) {
  // Below this, FP32 rounding hides the remaining change.
  constexpr double least = 1e-6;
  const double tolerance = setting.positive(1e-3);
  if (tolerance < least || tolerance >= 1)
    throw setting.error("is a relative error; keep it from {} to below 1", least);
  return tolerance;
}

// With `axis = "all"` this serves only to check and plan the deck; each axis then gets its own.
class Permeability final : public FlowSolver {
 public:
  Permeability(const Deck& deck, const Setting& table)
      : all_axes_(table["axis"].choice(axis_words, 2) == 3),
        axis_(table["axis"].choice(axis_words, 2) % 3),
        periodic_(table["periodic"].flag(false)),
        history_(axis_, read_tolerance(table["tolerance"]), table["accelerate"].flag(true)),
        image_(table) {
    const Grid& grid = image_.grid();
    const double voxel = grid.spacing[0];
    units_ = {voxel, lattice_viscosity(exact_wall_tau) * voxel * voxel / water_viscosity,
              water_density};

    for (int axis = 0; axis < 3 && !periodic_; ++axis) {
      lattice_.faces[axis][0] = lattice_.faces[axis][1] = axis == axis_ ? Face::mirror : Face::wall;
    }
    lattice_.cells = grid.cells;
    lattice_.has_mask = true;
    lattice_.near_solids = Box::whole(grid.cells);
    const Setting precision = deck["run"]["precision"];
    lattice_.precision = precision.choice_of({"fp32", "fp64", "fixed16"}, Precision::fp32);
    if (lattice_.precision == Precision::fixed16) {
      throw precision.error("creeping flow is too slow to register in 16 bits; use \"fp32\"");
    }
    // Even a channel as wide as the image then carries only 1e-4 cells per step. The state holds
    // departures from rest, so a weak force costs no digits.
    const double widest = std::max({grid.cells.x, grid.cells.y, grid.cells.z});
    Point force{};
    force.at(axis_) = std::exp2(std::floor(std::log2(1e-4 / (widest * widest))));  // Exact in FP32.
    set_fluid(lattice_, exact_wall_tau, force, false);
    lattice_.is_extrapolated = table["accelerate"].flag(true);
    define_problem(grid);
    problem_.longest_pass = ConvergenceHistory::test_steps;
    choose_layout(table["layout"]);
  }

  [[nodiscard]] std::vector<Fact> facts() const override {
    return {{"image", image_.file().string()},
            {"boundaries",
             fmt::format("flow along {}; {}", all_axes_ ? "x, y and z in turn" : axis_words[axis_],
                         periodic_ ? "all faces periodic" : "sides sealed, ends as mirrors")},
            {"fluid", fmt::format("water, under {:.4g} Pa/m", pressure_gradient())},
            {"layout", problem_.packing != nullptr
                           ? fmt::format("pores alone, at most {} in a plane", lattice_.pore_slots)
                           : "every voxel"}};
  }

  // The image takes a bit for each voxel. The search for connected pores is allowed three more.
  [[nodiscard]] Overhead overhead(int planes) const override {
    return {.host_bytes = planes * lattice_.cells.area() / 2, .runs = all_axes_ ? 3 : 1};
  }

  std::vector<Fact> prepare(const Domain& domain) override {
    const MpiCommunicator& comm = domain.comm();
    Index not_finite = 0;
    comm.agree([&] {
      pores_ = BitPlanes(lattice_.cells, domain.stored());
      not_finite = image_.read(domain.owned(), pores_);
      for (int z = domain.owned().begin; z < domain.owned().end && lattice_.pore_slots > 0; ++z) {
        if (pores_.count({z, z + 1}) > lattice_.pore_slots)
          throw bad_input("{}: it changed while it was being read; run again",
                          image_.file().string());
      }
    });
    pore_count_ = comm.sum(pores_.count(domain.owned()));
    comm.agree([&] {
      if (periodic_ && pore_count_ == lattice_.cells.volume()) {
        throw bad_input(
            "{}: every voxel is a pore, so a periodic sample has no finite permeability; "
            "check permeability.pore",
            image_.file().string());
      }
    });
    std::vector<Fact> facts = image_warnings(domain, comm.sum(not_finite));
    keep_connected_pores(pores_, domain, axis_, periodic_);
    connected_count_ = comm.sum(pores_.count(domain.owned()));
    facts.push_back({"porosity", fmt::format("{:.6f}, of which {:.6f} is connected",
                                             share(pore_count_), share(connected_count_))});
    return facts;
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    const FlowRow at_rest(lattice_.cells.x);
    for_rows(lattice_.cells.y, planes,
             [&] { return [&](int y, int z) { write_equilibrium(at_rest, rings, y, z); }; });
  }

  [[nodiscard]] WordList monitor_columns() const override {
    WordList columns = FlowSolver::monitor_columns();
    columns.emplace_back("permeability_m2");
    return columns;
  }

  [[nodiscard]] std::vector<double> monitor_row(std::span<const std::byte> sums) const override {
    std::vector<double> row = FlowSolver::monitor_row(sums);
    row.push_back(permeability(sums).at(axis_));
    return row;
  }

  std::vector<std::unique_ptr<Observer>> observers(const ObserverContext& context) override {
    kernels_ = static_cast<FlowKernels*>(context.kernels);
    kernels_->set_extrapolation(history_.extrapolation());
    std::vector<std::unique_ptr<Observer>> all;
    all.push_back(
        observe_sums(context, OutputInterval(ConvergenceHistory::sample_steps), [this](Index step, auto sums) {
          const Point column = permeability(sums);
          history_.add(step, {column, diffusion_steps(column.at(axis_)),
                               total_of<FlowSums>(sums).jump_squared});
          kernels_->set_extrapolation(history_.extrapolation());
        }));
    return all;
  }

  [[nodiscard]] std::optional<Convergence> convergence(Index step) const override {
    if (connected_count_ == 0) return Convergence{.reached = true};
    Convergence now = history_.convergence(
        step, all_axes_ ? usual_steps(0) + usual_steps(1) + usual_steps(2) : usual_steps(axis_));
    now.status = "no estimate yet";
    if (const auto latest = history_.latest()) {
      now.status = fmt::format("{:.5g} mD, error {:.1e}", *latest / square_metres_per_millidarcy,
                               history_.settling(step).error);
    }
    return now;
  }

  [[nodiscard]] bool is_met_by(const Json& results) const override {
    const auto is_met = [&](const Json& run) {
      return run.at("estimated_error").get<double>() <= history_.tolerance();
    };
    if (!all_axes_) return is_met(results);
    return is_met(results.at("x")) && is_met(results.at("y")) && is_met(results.at("z"));
  }

  [[nodiscard]] std::vector<double> history() const override { return history_.saved(); }
  void restore(std::span<const double> history) override {
    history_.restore(history);
    kernels_->set_extrapolation(history_.extrapolation());
  }

  std::vector<Fact> report(Index step, Json& results) const override {
    const bool blocked = connected_count_ == 0;
    const double value = blocked ? 0 : history_.latest().value_or(0);
    const double error = blocked ? 0 : history_.settling(step).error;
    results["porosity"] = share(pore_count_);
    results["connected_porosity"] = share(connected_count_);
    results["permeability_m2"] = value;
    results["permeability_md"] = value / square_metres_per_millidarcy;
    results["estimated_error"] = error;
    results["converged"] = convergence(step).value_or(Convergence{}).reached;
    results["axis"] = std::string{"xyz"[axis_]};
    results["pressure_gradient"] = pressure_gradient();
    const std::optional<Point> column = blocked ? Point{} : history_.column();
    if (periodic_ && column) results["tensor_column_m2"] = *column;
    if (blocked) {
      const std::string note =
          fmt::format("no path of pores crosses the sample along {}", "xyz"[axis_]);
      results["note"] = note;
      return {{"permeability", "0: " + note}};
    }
    return {{"permeability",
             fmt::format("{:.5g} mD ({:.5g} m^2) along {}, estimated error {:.1e}",
                         value / square_metres_per_millidarcy, value, "xyz"[axis_], error)}};
  }

  [[nodiscard]] std::string remedy() const override {
    return "creeping flow should never do so; please report this with the image";
  }

 private:
  [[nodiscard]] const BitPlanes* wet_cells() const override { return &pores_; }
  [[nodiscard]] Index wet_count() const override { return connected_count_; }

  // Collective.
  [[nodiscard]] std::vector<Fact> image_warnings(const Domain& domain, Index not_finite) const {
    std::vector<Fact> warnings;
    if (not_finite > 0) {
      warnings.push_back(Fact::warning(fmt::format(
          "{}: {} voxels are NaN or infinite, and count as solid. Give each the value of a pore or "
          "of a grain, or crop them away",
          image_.file().string(), format_count(not_finite))));
    }
    if (const auto core = find_round_core(pores_, domain)) {
      const Box crop = image_.voxels_of(core->inside);
      warnings.push_back(Fact::warning(
          fmt::format("{}: this looks like a round core along {}, and the empty corners outside "
                      "it, {:.0f} % of "
                      "the image, count as pore. The porosity and the permeability are then not "
                      "the rock's. Set "
                      "permeability.crop = [[{}], [{}]], or mark the outside as solid",
                      image_.file().string(), "xyz"[core->axis], 100 * core->outside,
                      fmt::join(crop.low, ", "), fmt::join(crop.high, ", "))));
    }
    return warnings;
  }

  // Packed planes are slower for each pore, and take more room than dense ones if few cells are
  // solid.
  void choose_layout(const Setting& setting) {
    enum class Layout : std::uint8_t { automatic, dense, packed };
    const Layout layout = setting.choice_of({"auto", "dense", "packed"}, Layout::automatic);
    if (layout == Layout::dense) return;
    const Index area = lattice_.cells.area(),
                most = layout == Layout::packed ? std::min(area, most_pore_slots) : area / 2;
    const Index pores = image_.fullest_plane(most);
    if (pores > most) return;
    pack_rings(pores, lattice_, problem_.scheme);
    problem_.packing = &packing_;
    problem_.bytes_per_update *=
        static_cast<double>(lattice_.pore_slots) / static_cast<double>(area);
    problem_.share_of_limit = 0.45;
  }

  // The time that pressure takes to diffuse along a uniform sample of this permeability.
  [[nodiscard]] double diffusion_steps(double square_metres) const {
    const Extent n = lattice_.cells;
    const double length = periodic_ ? std::max({n.x, n.y, n.z}) / 2.0 : n[axis_];
    const double cells_squared = square_metres / (units_.spacing * units_.spacing);
    const double diffusivity =
        cells_squared / (3 * lattice_viscosity(exact_wall_tau) * share(connected_count_));
    return diffusivity > 0 ? length * length / (std::numbers::pi * std::numbers::pi * diffusivity)
                           : 0;
  }

  [[nodiscard]] double share(Index count) const {
    return static_cast<double>(count) / static_cast<double>(lattice_.cells.volume());
  }

  [[nodiscard]] double pressure_gradient() const {
    return water_density * lattice_.fluid64.force[axis_] * units_.acceleration();
  }

  // Darcy's law for the flow along each axis, with the velocity averaged over the whole image.
  [[nodiscard]] Point permeability(std::span<const std::byte> sums) const {
    const FlowSums total = total_of<FlowSums>(sums);
    Point column{};
    for (int axis = 0; axis < 3; ++axis) {
      const double mean = total.velocity[axis] / static_cast<double>(lattice_.cells.volume());
      column.at(axis) = lattice_viscosity(exact_wall_tau) * mean / lattice_.fluid64.force[axis_] *
                        units_.spacing * units_.spacing;
    }
    return column;
  }

  // Pressure diffuses along the sample, which takes a time that goes as its length squared
  // unless it is boosted.
  [[nodiscard]] Index usual_steps(int axis) const {
    const Index length = lattice_.cells[axis];
    return std::max(length * (lattice_.is_extrapolated ? 35 : length / 2), 4 * ConvergenceHistory::test_steps);
  }

  bool all_axes_;
  int axis_;
  bool periodic_;
  ConvergenceHistory history_;
  PoreImage image_;
  BitPlanes pores_;  // The connected ones.
  PorePacking packing_{lattice_, pores_};

  FlowKernels* kernels_ = nullptr;
  Index pore_count_ = -1, connected_count_ = -1;
};

}  // namespace

std::unique_ptr<Solver> make_permeability(const Deck& deck) {
  for (const char* name : {"grid", "fluid", "boundary", "initial", "body"}) {
    if (deck[name]) throw deck[name].error("[permeability] sets this itself; remove the table");
  }
  const Setting table = deck["permeability"];
  table.allow({"image", "shape", "fastest", "dtype", "byte_order", "crop", "pore", "voxel_size",
               "axis", "tolerance", "periodic", "accelerate", "layout"});
  return std::make_unique<Permeability>(deck, table);
}

}  // namespace spillway::lbm
