#include "io/output/output_folder.hpp"
#include "io/base/quantities.hpp"
#include "io/base/stopwatch.hpp"
#include "kernels/lbm/boundary_cell.hpp"
#include "kernels/lbm/observables.hpp"
#include "sim/geometry/preview.hpp"
#include "sim/physics/lbm/boundary_cells.hpp"
#include "sim/physics/lbm/box_deck.hpp"
#include "sim/physics/lbm/box_lattice.hpp"
#include "sim/physics/lbm/buoyancy.hpp"
#include "sim/physics/lbm/compression.hpp"
#include "sim/physics/lbm/flow_solver.hpp"
#include "sim/physics/lbm/forces.hpp"
#include "sim/physics/lbm/inlets.hpp"
#include "sim/physics/lbm/solver.hpp"
#include "sim/physics/lbm/surface_pressure.hpp"

namespace spillway::lbm {
namespace {

class BoxFlow final : public FlowSolver {
 public:
  BoxFlow(const Deck& deck, Edition edition) : box_(deck, edition) {
    units_ = box_units(deck, box_);
    lattice_ = box_lattice(deck, box_, units_);
    last_step_ = last_step_of(deck["run"], units_.time_step);
    ambient_ = box_.ambient;
    has_wide_pressure_ = needs_wide_pressure(box_);
    if (is_averaged()) {
      // One sample is no mean.
      first_mean_step_ =
          lattice_.averaging.first < last_step_ ? lattice_.averaging.first + 1 : never;
    }

    define_problem(box_.grid);
    count_boundary_cells(boundaries(), problem_);
    if (has_bodies()) {
      forces_.emplace(box_.obstacles, units_, box_.scales.reference_speed,
                      is_averaged() ? lattice_.averaging.first : never);
    }
    // An empty periodic box has no pressure drop but the initial one, which the deck shows.
    if (lattice_.has_mask) density_.emplace(lattice_, box_.scales, units_);
  }

  [[nodiscard]] std::unique_ptr<Solver> as_started(const Deck& deck,
                                                   const DeckValues& saved) const override {
    if (edition_of(saved) == box_.edition) return nullptr;
    return std::make_unique<BoxFlow>(deck, edition_of(saved));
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
    std::ranges::copy(pressure_facts(box_, units_), std::back_inserter(all));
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
    std::ranges::copy(compression_warnings(box_.scales, units_), std::back_inserter(all));
    if (first_mean_step_ == never) all.push_back(no_means(last_step_));
    std::ranges::copy(mesh_warnings(box_.obstacles.bodies()), std::back_inserter(all));
    return all;
  }

  // A triangle is held twice, and several times more while the mesh is joined up or written. A
  // boundary cell has a few cut links.
  [[nodiscard]] Overhead overhead(int planes) const override {
    const Overhead watch = density_ ? density_->overhead(problem_.scheme) : Overhead{};
    if (!has_bodies()) return watch;
    constexpr Index held_per_triangle = 600, written_per_triangle = 68, cuts_per_cell = 6;
    Index triangles = 0;
    for (const Body& body : box_.obstacles.bodies()) triangles += std::ssize(body.mesh.facets);
    const Index loads = box_.obstacles.parts() * Index{sizeof(Load)};
    return {
        .host_bytes = triangles * held_per_triangle + planes * lattice_.cells.area() / 8 +
                      box_.obstacles.likely_boundary_cells() * cuts_per_cell * Index{sizeof(Cut)},
        .record_bytes = watch.record_bytes + lattice_.cells.z * loads,
        .history_bytes = watch.history_bytes + 40 * loads,  // Up to 32 batches, and a few rows.
        .file_bytes = triangles * written_per_triangle};
  }

  [[nodiscard]] std::optional<Picture> preview() const override {
    return preview_of(box_.obstacles.bodies(), box_.grid);
  }

  std::vector<Fact> prepare(const Domain& domain) override {
    const Stopwatch watch;
    box_.obstacles.voxelise(domain);
    std::vector<Fact> all = check_inlets(boundaries(), box_.faces, domain, last_step_);
    if (!forces_) return all;
    if (ambient_.has_weight())
      forces_->add_steady(buoyancy(box_.obstacles, box_.grid, ambient_, domain));
    all.push_back({"voxels", fmt::format("{} solid cells, found in {}",
                                         format_count(lattice_.cells.volume() - wet_count()),
                                         format_duration(watch.seconds()))});
    for (std::size_t i = 0; i < box_.obstacles.bodies().size(); ++i) {
      if (box_.obstacles.is_wetted(i)) continue;
      all.push_back(Fact::warning(fmt::format(
          "body '{}' has no effect on the flow, since it lies inside another body or between the "
          "cells; check its scale and place, or use more cells",
          box_.obstacles.bodies()[i].name)));
    }
    return all;
  }

  [[nodiscard]] SideData side_data(PlaneRange stored) const override {
    return list_boundary_cells(boundaries(), stored);
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    const double per_speed = 1 / units_.velocity(), per_pressure = 1 / units_.pressure();
    const Ambient& ambient = box_.initial_ambient;
    const bool has_ambient = ambient.level != 0 || ambient.has_weight();
    for_rows(box_.grid.cells.y, planes, [&]() -> RowWorker {
      std::array formulas{box_.velocity[0], box_.velocity[1], box_.velocity[2], box_.pressure};
      return [&, formulas, row = FlowRow(box_.grid.cells.x)](int y, int z) mutable {
        for (std::size_t i = 0; i < formulas.size(); ++i) {
          formulas[i].fill_row(box_.grid, y, z, row.values[i]);
          for (int x = 0; i == 3 && has_ambient && x < box_.grid.cells.x; ++x)
            row.values[i][x] -= ambient(box_.grid.centre(x, y, z));
          for (double& value : row.values[i]) value *= i < 3 ? per_speed : per_pressure;
        }
        write_equilibrium(row, rings, y, z);
      };
    });
  }

  std::vector<std::unique_ptr<Observer>> observers(const ObserverContext& context) override {
    std::vector<std::unique_ptr<Observer>> all;
    if (forces_) all.push_back(forces_->observer(context));
    if (density_) all.push_back(density_->observer(context));
    return all;
  }

  std::vector<SolverTable> tables() override {
    return forces_ ? std::vector{forces_->table()} : std::vector<SolverTable>{};
  }

  // The first averaged step, or 0; then the densities and the loads.
  [[nodiscard]] std::vector<double> history() const override {
    std::vector<double> saved{static_cast<double>(lattice_.averaging.first)};
    if (density_) density_->save(saved);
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
    if (history.empty()) return;
    history = history.subspan(1);
    if (density_) history = density_->restore(history);
    if (forces_) forces_->history().restore(history);
  }

  void write_last_state(const std::filesystem::path& folder, const MpiCommunicator& comm,
                        const StateReader& read) const override {
    if (!has_bodies()) return;
    const Index area = lattice_.cells.area();
    const double dynamic = units_.density * std::pow(box_.scales.reference_speed, 2) / 2;
    const auto coefficient = [&](double density, int z, Index cell) {
      const auto [y, x] = std::div(static_cast<int>(cell), lattice_.cells.x);
      return units_.pressure() / dynamic * density +
             ambient_.head(box_.grid.centre(x, y, z)) / dynamic;
    };
    std::vector<SurfaceValue> values{
        {"pressure_coefficient", [&](const Rings& rings, int z, Index cell) {
           return with_storage(lattice_.precision, [&]<class Storage>(Storage) {
             const FlowPlane<Storage> plane(lattice_, rings[current_ring], rings[mask_ring], z,
                                            area);
             return coefficient(plane.at(cell).rho, z, cell);
           });
         }}};
    if (is_averaged() && first_mean_step_ != never) {
      values.push_back({"mean_pressure_coefficient", [&](const Rings& rings, int z, Index cell) {
                          return coefficient(
                              rings[lattice_.averaging.ring].plane<float>(z)[3 * area + cell], z,
                              cell);
                        }});
    }
    write_surface(OutputNames{folder}.surface(), box_.obstacles, box_.grid, values, comm, read);
  }

  std::vector<Fact> report(Index step, Json& results) const override {
    std::vector<Fact> all = forces_ ? forces_->report(results) : std::vector<Fact>{};
    if (density_) std::ranges::copy(density_->report(), std::back_inserter(all));
    if (step < first_mean_step_ && first_mean_step_ != never)
      all.push_back(Fact::warning(no_means(step)));
    return all;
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

  [[nodiscard]] std::string no_means(Index end) const {
    return fmt::format(
        "output.average_from: averages start at time {:.6g}, but the run goes only to time {:.6g}, "
        "at step {}, so no "
        "means are written. Give an earlier time, or go on with --resume",
        static_cast<double>(lattice_.averaging.first) * units_.time_step,
        static_cast<double>(end) * units_.time_step, end);
  }

  BoxDeck box_;
  Index last_step_ = never;
  std::optional<Forces> forces_;
  std::optional<DensityWatch> density_;
};

}  // namespace

std::unique_ptr<Solver> make_box_flow(const Deck& deck) {
  return std::make_unique<BoxFlow>(deck, Edition::current);
}

}  // namespace spillway::lbm
