#include "io/output_folder.hpp"
#include "io/quantities.hpp"
#include "io/stopwatch.hpp"
#include "kernels/lbm/boundary_cell.hpp"
#include "kernels/lbm/observables.hpp"
#include "sim/geometry/preview.hpp"
#include "sim/solvers/lbm/boundary_cells.hpp"
#include "sim/solvers/lbm/box_deck.hpp"
#include "sim/solvers/lbm/flow_solver.hpp"
#include "sim/solvers/lbm/forces.hpp"
#include "sim/solvers/lbm/lattice_setup.hpp"
#include "sim/solvers/lbm/solver.hpp"
#include "sim/solvers/lbm/surface_pressure.hpp"

namespace spillway::lbm {
namespace {

Face face_of(const std::string& type) {
  if (type == "periodic") return Face::periodic;
  if (type == "slip") return Face::slip;
  return type == "outflow" ? Face::outflow : Face::wall;
}

class BoxFlow final : public FlowSolver {
 public:
  explicit BoxFlow(const Deck& deck) : box_(deck) {
    const FlowScales& scales = box_.scales;
    units_ = {scales.spacing, choose_time_step(deck["run"], scales), box_.density};
    lattice_.cells = box_.grid.cells;
    lattice_.precision =
        deck["run"]["precision"].choice_of({"fp32", "fp64", "fixed16"}, Precision::fp32);
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side)
        lattice_.faces[axis][side] = face_of(box_.faces.at(axis, side).type);
    }
    lattice_.has_mask = has_bodies() || box_.faces.periodic() != std::array{true, true, true};
    lattice_.near_solids = box_.obstacles.cells_near(box_.faces.periodic());
    Point force = box_.acceleration;
    for (double& component : force) component /= units_.acceleration();
    set_fluid(lattice_, units_.tau(scales.viscosity), force, scales.smagorinsky);
    const double speed = scales.peak_speed / units_.velocity();
    lattice_.sponge = sponge_for(lattice_, speed);
    lattice_.quanta = quanta_for(speed, box_.peak_pressure / units_.pressure(), scales.has_walls);
    require_force_registers(deck["fluid"]["acceleration"], force);
    read_averaging(deck["output"]["average_from"], speed);

    define_problem(box_.grid);
    count_boundary_cells(boundaries(), problem_);
    if (has_bodies()) {
      forces_.emplace(box_.obstacles, units_, scales.reference_speed,
                      is_averaged() ? lattice_.averaging.first : never);
    }
  }

  [[nodiscard]] std::vector<Fact> facts() const override {
    const FlowScales& scales = box_.scales;
    std::vector<Fact> all{
        {"boundaries", box_.faces.describe()},
        {"lattice",
         fmt::format(
             "a speed of {:.4g} crosses {:.3g} cells per step; relaxation time {:.6g} steps",
             scales.reference_speed, scales.reference_speed / units_.velocity(),
             lattice_.fluid64.tau)}};
    for (const Body& body : box_.obstacles.bodies()) {
      all.push_back(
          {"body", fmt::format("{}: {} triangles, from {}", body.name,
                               format_count(std::ssize(body.mesh.facets)), body.bounds.text())});
    }
    if (is_averaged()) {
      all.push_back({"averages", fmt::format("from step {}, of every {} steps",
                                             format_count(lattice_.averaging.first),
                                             lattice_.averaging.every)});
    }
    return all;
  }

  [[nodiscard]] WordList warnings() const override {
    WordList all = stability_warnings(box_.scales, units_);
    std::ranges::copy(mesh_warnings(box_.obstacles.bodies()), std::back_inserter(all));
    return all;
  }

  // A triangle is held twice, and several times more while the mesh is joined up or written. A
  // boundary cell has a few cut links.
  [[nodiscard]] Overhead overhead(int planes) const override {
    if (!has_bodies()) return {};
    constexpr Index held_per_triangle = 600, written_per_triangle = 68, cuts_per_cell = 6;
    Index triangles = 0;
    for (const Body& body : box_.obstacles.bodies()) triangles += std::ssize(body.mesh.facets);
    const Index loads = box_.obstacles.parts() * Index{sizeof(Load)};
    return {
        .host_bytes = triangles * held_per_triangle + planes * lattice_.cells.area() / 8 +
                      box_.obstacles.likely_boundary_cells() * cuts_per_cell * Index{sizeof(Cut)},
        .record_bytes = lattice_.cells.z * loads,
        .history_bytes = 40 * loads,  // Up to 32 batches, and a few rows.
        .file_bytes = triangles * written_per_triangle};
  }

  [[nodiscard]] std::optional<Picture> preview() const override {
    return preview_of(box_.obstacles.bodies(), box_.grid);
  }

  std::vector<Fact> prepare(const Domain& domain) override {
    if (!has_bodies()) return {};
    const Stopwatch watch;
    box_.obstacles.voxelise(domain);
    return {{"voxels", fmt::format("{} solid cells, found in {}",
                                   format_count(lattice_.cells.volume() - wet_count()),
                                   format_duration(watch.seconds()))}};
  }

  [[nodiscard]] SideData side_data(PlaneRange stored) const override {
    return list_boundary_cells(boundaries(), stored);
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    const double per_speed = 1 / units_.velocity(), per_pressure = 1 / units_.pressure();
    for_rows(box_.grid.cells.y, planes, [&]() -> RowWorker {
      std::array formulas{box_.velocity[0], box_.velocity[1], box_.velocity[2], box_.pressure};
      return [&, formulas, row = FlowRow(box_.grid.cells.x)](int y, int z) mutable {
        for (std::size_t i = 0; i < formulas.size(); ++i) {
          formulas[i].fill_row(box_.grid, y, z, row.values[i]);
          for (double& value : row.values[i]) value *= i < 3 ? per_speed : per_pressure;
        }
        write_equilibrium(row, rings, y, z);
      };
    });
  }

  std::vector<std::unique_ptr<Observer>> observers(const Instruments& instruments) override {
    std::vector<std::unique_ptr<Observer>> all;
    if (forces_) all.push_back(forces_->observer(instruments));
    return all;
  }

  std::vector<SolverTable> tables() override {
    return forces_ ? std::vector{forces_->table()} : std::vector<SolverTable>{};
  }

  // The first averaged step, or 0; then the loads.
  [[nodiscard]] std::vector<double> history() const override {
    std::vector<double> saved{static_cast<double>(lattice_.averaging.first)};
    if (forces_) forces_->history().save(saved);
    return saved;
  }

  void require_resumable(Index step, std::span<const double> history) const override {
    const Index first = lattice_.averaging.first;
    if (!is_averaged() || first > step ||
        (!history.empty() && history[0] == static_cast<double>(first)))
      return;
    throw bad_input(
        "output.average_from: the checkpoint, at time {:.6g}, holds no averages from that time on. "
        "Change it back, or set it later than the checkpoint",
        static_cast<double>(step) * units_.time_step);
  }

  void restore(std::span<const double> history) override {
    if (forces_) forces_->history().restore(history.subspan(1));
  }

  void write_last_state(const std::filesystem::path& folder, const World& world,
                        const StateReader& read) const override {
    if (!has_bodies()) return;
    const Index area = lattice_.cells.area();
    const double per_density =
        units_.pressure() / (units_.density * std::pow(box_.scales.reference_speed, 2) / 2);
    std::vector<SurfaceValue> values{
        {"pressure_coefficient", [&](const Rings& rings, int z, Index cell) {
           return with_storage(lattice_.precision, [&]<class Storage>(Storage) {
             return per_density *
                    FlowPlane<Storage>(lattice_, rings[current_ring], rings[mask_ring], z, area)
                        .at(cell)
                        .rho;
           });
         }}};
    if (is_averaged()) {
      values.push_back({"mean_pressure_coefficient", [&](const Rings& rings, int z, Index cell) {
                          return per_density *
                                 rings[lattice_.averaging.ring].plane<float>(z)[3 * area + cell];
                        }});
    }
    write_surface(OutputNames{folder}.surface(), box_.obstacles, box_.grid, values, world, read);
  }

  std::vector<Fact> report(Index /*step*/, Json& results) const override {
    return forces_ ? forces_->report(results) : std::vector<Fact>{};
  }

  [[nodiscard]] std::string remedy() const override {
    return std::string(lattice_.precision == Precision::fixed16
                           ? "a value left the range of fixed16. Use fp32, or "
                           : "") +
           "use more cells, fluid.turbulence = \"smagorinsky\", or a higher "
           "fluid.reference_velocity, which shortens the time step";
  }

 private:
  [[nodiscard]] bool has_bodies() const { return !box_.obstacles.bodies().empty(); }
  [[nodiscard]] Boundaries boundaries() const {
    return {box_.grid, lattice_, units_, box_.moving, box_.obstacles};
  }

  [[nodiscard]] const BitPlanes* wet_cells() const override {
    return has_bodies() ? &box_.obstacles.wet() : nullptr;
  }
  [[nodiscard]] Index wet_count() const override {
    Index count = lattice_.cells.volume();
    for (const Index solid : box_.obstacles.solid_cells()) count -= solid;
    return count;
  }

  // Each step's gain is rounded to whole counts.
  void require_force_registers(const Setting& acceleration, const Point& force) const {
    const double least = 8 * lattice_.quanta.momentum.range() / Quantum::counts;
    for (const double component : force) {
      if (lattice_.precision != Precision::fixed16 || component == 0 ||
          std::abs(component) >= least)
        continue;
      throw acceleration.error(
          "is too small to register in fixed16, which needs at least {:.3g} here; use "
          "run.precision = \"fp32\"",
          least * units_.acceleration());
    }
  }

  // A sample for each cell that the flow crosses misses nothing, and costs little.
  void read_averaging(const Setting& from, double speed) {
    if (!from) return;
    lattice_.averaging = {
        .ring = lattice_.has_mask ? mask_ring + 1 : mask_ring,
        .first = std::max<Index>(1, first_step_at(from.non_negative(), units_.time_step)),
        .every = std::llround(std::clamp(1 / speed, 1.0, 50.0))};
  }

  BoxDeck box_;
  std::optional<Forces> forces_;
};

}  // namespace

std::unique_ptr<Solver> make_box_flow(const Deck& deck) { return std::make_unique<BoxFlow>(deck); }

}  // namespace spillway::lbm
