#include "sim/engine/settings.hpp"
#include "sim/solvers/lbm/flow_solver.hpp"
#include "sim/solvers/lbm/moving_walls.hpp"
#include "sim/solvers/lbm/solver.hpp"

namespace spillway::lbm {
namespace {

Grid read_cubic_grid(const Setting& table) {
  Grid grid = read_grid(table);
  const auto [least, most] = std::ranges::minmax(grid.spacing);
  if (most - least > 1e-9 * most) {
    throw table[table["size"] ? "size" : "spacing"].error(
        "lbm needs cubic cells, but these measure {:.6g} x {:.6g} x {:.6g}; give one number as "
        "spacing, or make size proportional to cells",
        grid.spacing[0], grid.spacing[1], grid.spacing[2]);
  }
  grid.spacing.fill(grid.spacing[0]);
  return grid;
}

class BoxFlow final : public FlowSolver {
 public:
  BoxFlow(const Deck& deck, const Grid& grid)
      : faces_(deck["boundary"], {"periodic", "wall"}),
        walls_(faces_, grid),
        velocity_(read_vector_field(deck["initial"].allow({"velocity", "pressure"})["velocity"])),
        pressure_(deck["initial"]["pressure"]) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool periodic = faces_.periodic().at(axis);
      lattice_.faces[axis][0] = lattice_.faces[axis][1] = periodic ? Face::periodic : Face::wall;
      lattice_.has_solids = lattice_.has_solids || !periodic;
    }
    const Setting fluid = deck["fluid"];
    fluid.allow({"viscosity", "density", "reference_velocity", "acceleration", "turbulence"});
    static_cast<void>(fluid["turbulence"].choice({"none"}, 0));
    const Point acceleration = fluid["acceleration"].vector(Point{});
    scales_ = read_scales(fluid, grid, acceleration);
    units_ = {grid.spacing[0], choose_time_step(deck["run"], scales_),
              fluid["density"].positive(1)};
    lattice_.fluid.keep = static_cast<float>(1 - 1 / units_.tau(scales_.viscosity));
    for (int axis = 0; axis < 3; ++axis) {
      lattice_.fluid.force[axis] =
          static_cast<float>(acceleration.at(axis) / units_.acceleration());
    }
    define_problem(deck["run"], grid);
    walls_.count_cells(problem_);
  }

  [[nodiscard]] std::vector<Fact> facts() const override {
    return {{"boundaries", faces_.describe()},
            {"lattice",
             fmt::format(
                 "a speed of {:.4g} crosses {:.3g} cells per step; relaxation time {:.5g} steps",
                 scales_.reference_speed, scales_.reference_speed / units_.velocity(),
                 units_.tau(scales_.viscosity))}};
  }

  [[nodiscard]] WordList warnings() const override { return stability_warnings(scales_, units_); }

  [[nodiscard]] SideData side_data(PlaneRange stored) const override {
    return walls_.driven_cells(lattice_, units_.velocity(), stored);
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    const Grid& grid = problem_.grid;
    const Extent n = grid.cells;
    const double per_speed = 1 / units_.velocity(), per_pressure = 1 / units_.pressure();
    for_rows(n.y, planes, [&]() -> RowWorker {
      std::array formulas{velocity_[0], velocity_[1], velocity_[2], pressure_};
      std::vector values(formulas.size(), std::vector<double>(n.x));
      std::vector<Moments<float>> row(n.x);
      return [&, formulas, values, row](int y, int z) mutable {
        for (std::size_t i = 0; i < formulas.size(); ++i)
          formulas.at(i).fill_row(grid, y, z, values[i]);
        for (int x = 0; x < n.x; ++x) {
          row[x] = equilibrium(
              values[3][x] * per_pressure,
              {values[0][x] * per_speed, values[1][x] * per_speed, values[2][x] * per_speed});
        }
        float* out = rings[current_ring].plane<float>(z) + Index{y} * n.x;
        SPILLWAY_UNROLL
        for (int k = 0; k < moment_count; ++k) {
          for (int x = 0; x < n.x; ++x) out[k * n.area() + x] = moment(row[x], k);
        }
      };
    });
  }

  [[nodiscard]] std::string remedy() const override {
    return "use more cells, a higher fluid.viscosity, or a higher fluid.reference_velocity, which "
           "shortens the time step";
  }

 private:
  FlowScales read_scales(const Setting& fluid, const Grid& grid, const Point& acceleration) {
    FlowScales scales{.spacing = grid.spacing[0],
                      .viscosity = fluid["viscosity"].positive(),
                      .reference_speed = 0,
                      .peak_speed = walls_.peak_speed(),
                      .has_walls = lattice_.has_solids};
    double least_pressure = INFINITY, most_pressure = -INFINITY;
    sample_cells(grid, [&](const Point& at) {
      const double speed = std::hypot(velocity_[0](at), velocity_[1](at), velocity_[2](at));
      scales.peak_speed = std::max(scales.peak_speed, speed);
      least_pressure = std::min(least_pressure, pressure_(at));
      most_pressure = std::max(most_pressure, pressure_(at));
    });
    const Setting reference = fluid["reference_velocity"];
    if (reference) {
      scales.reference_speed = reference.positive();
    } else {
      const double by_pressure =
          std::sqrt((most_pressure - least_pressure) / fluid["density"].positive(1));
      scales.reference_speed =
          std::max({scales.peak_speed, by_pressure,
                    driven_speed(reference, grid, acceleration, scales.viscosity)});
    }
    scales.peak_speed = std::max(scales.peak_speed, scales.reference_speed);
    return scales;
  }

  // The peak of plane Poiseuille flow between the closest pair of walls.
  [[nodiscard]] double driven_speed(const Setting& reference, const Grid& grid,
                                    const Point& acceleration, double viscosity) const {
    const double size = std::hypot(acceleration[0], acceleration[1], acceleration[2]);
    if (size == 0) return 0;
    if (!lattice_.has_solids) {
      throw reference.error(
          "is missing, and without walls an accelerated flow has no speed of its own; "
          "give the highest speed that you expect");
    }
    double gap = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      if (!faces_.periodic().at(axis)) gap = std::min(gap, grid.cells[axis] * grid.spacing[0]);
    }
    return size * gap * gap / (8 * viscosity);
  }

  FaceSettings faces_;
  MovingWalls walls_;
  std::array<FieldFormula, 3> velocity_;
  FieldFormula pressure_;
  FlowScales scales_{};
};

}  // namespace

std::unique_ptr<Solver> make_box_flow(const Deck& deck) {
  return std::make_unique<BoxFlow>(deck, read_cubic_grid(deck["grid"]));
}

}  // namespace spillway::lbm
