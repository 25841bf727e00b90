#include "sim/solvers/lbm/flow_solver.hpp"

#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/observables.hpp"
#include "sim/solvers/field_formula.hpp"

namespace spillway::lbm {
namespace {

enum Field : std::uint8_t { velocity_field, pressure_field, solid_field };

FlowPlane plane_of(const CellRun& cells, const Lattice& lattice) {
  const Rings& rings = *cells.rings;
  return {rings[current_ring].plane<float>(cells.z),
          lattice.has_solids ? rings[mask_ring].plane<MaskByte>(cells.z) : nullptr, cells.area,
          lattice.fluid};
}

}  // namespace

void FlowSolver::define_problem(const Setting& run, const Grid& grid) {
  static_cast<void>(run["precision"].choice({"fp32"}, 0));
  lattice_.cells = grid.cells;
  Scheme scheme{
      .radius = 1,
      .rings = {{"moments", Holds::state, moment_count}, {"next", Holds::scratch, moment_count}},
      .levels = {{.reads_around = {current_ring}, .writes = {next_ring}}},
      .swap = {{current_ring, next_ring}}};
  if (lattice_.has_solids) {
    scheme.rings.push_back({"mask", Holds::constant, 1, hdf5::Type::u8});
    scheme.levels[0].reads_around.push_back(mask_ring);
  }
  problem_ = {.grid = grid,
              .scheme = scheme,
              .time_step = units_.time_step,
              .sum_bytes = sizeof(FlowSums),
              .bytes_per_update = 2 * sizeof(Moments<float>),
              .share_of_limit = 0.84};
  for (int axis = 0; axis < 3; ++axis) {
    problem_.periodic.at(axis) = lattice_.faces[axis][0] == Face::periodic;
  }
}

std::unique_ptr<Kernels> FlowSolver::kernels([[maybe_unused]] Launcher* launcher) const {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr) return gpu_kernels(lattice_, *launcher);
#endif
  return cpu_kernels(lattice_);
}

Moments<float> FlowSolver::equilibrium(double rho, const Point& velocity) const {
  const auto [ux, uy, uz] = velocity;
  const float* force = lattice_.fluid.force;
  const double d = 1 + rho;
  // Without the half force, odd and even steps would disagree for ever.
  const std::array values{rho,
                          d * ux + force[0] / 2,
                          d * uy + force[1] / 2,
                          d * uz + force[2] / 2,
                          d * ux * ux,
                          d * uy * uy,
                          d * uz * uz,
                          d * ux * uy,
                          d * ux * uz,
                          d * uy * uz};
  return make_moments<float>([&](int k) { return static_cast<float>(values[k]); });
}

void FlowSolver::write_constants(const Rings& rings, PlaneRange planes) const {
  const Extent n = lattice_.cells;
  const BitPlanes* wet = wet_cells();
  for_rows(n.y, planes, [&] {
    return [&](int y, int z) {
      MaskByte* row = rings[mask_ring].plane<MaskByte>(z) + Index{y} * n.x;
      const std::array rows{lattice_.source(1, y - 1), lattice_.source(1, y)};
      // The solid cells of one column of a patch, as its east column.
      const auto column = [&](int x) {
        const Source sx = lattice_.source(0, x);
        int bits = 0;
        for (const int dy : {-1, 0}) {
          const Source& sy = rows[dy + 1];
          const bool solid =
              sx.solid || sy.solid || (wet != nullptr && !wet->get(sx.index, sy.index, z));
          bits |= solid ? patch_bit(1, dy) : 0;
        }
        return bits;
      };
      int west = column(-1), middle = column(0);
      for (int x = 0; x < n.x; ++x) {
        const int east = column(x + 1);
        row[x] = static_cast<MaskByte>(west >> 2 | middle >> 1 | east);
        west = std::exchange(middle, east);
      }
    };
  });
}

void FlowSolver::tidy(const CellRun& cells) const {
  if (wet_cells() == nullptr) return;
  const MaskByte* mask = (*cells.rings)[mask_ring].plane<MaskByte>(cells.z);
  auto* values = (*cells.rings)[current_ring].plane<float>(cells.z);
  for (int k = 0; k < moment_count; ++k, values += cells.area) {
    for (Index i = cells.begin; i < cells.end; ++i)
      values[i] = (mask[i] & own_bit) != 0 ? 0 : values[i];
  }
}

std::vector<OutputField> FlowSolver::fields() const {
  std::vector<OutputField> all{{"velocity", 3, "m/s"}, {"pressure", 1, "Pa"}};
  if (wet_cells() != nullptr) all.push_back({"solid", 1, "1", hdf5::Type::u8});
  return all;
}

void FlowSolver::decode(std::size_t field, const CellRun& cells, std::byte* out) const {
  const FlowPlane plane = plane_of(cells, lattice_);
  const double speed = units_.velocity(), pressure = units_.pressure();
  auto* real = reinterpret_cast<float*>(out);
  for (Index i = cells.begin; i < cells.end; ++i) {
    const CellFlow flow = plane.at(i);
    if (field == velocity_field) {
      for (const float u : flow.velocity) *real++ = static_cast<float>(u * speed);
    } else if (field == pressure_field) {
      *real++ = static_cast<float>(flow.rho * pressure);
    } else {
      *out++ = static_cast<std::byte>(flow.solid);
    }
  }
}

WordList FlowSolver::monitor_columns() const {
  return {"kinetic_energy", "density", "velocity_x", "velocity_y", "velocity_z", "peak_speed"};
}

std::vector<double> FlowSolver::monitor_row(std::span<const std::byte> sums) const {
  const auto total = total_of<FlowSums>(sums);
  const auto cells = static_cast<double>(lattice_.cells.volume());
  const double speed = units_.velocity();
  return {total.speed_squared / 2 / cells * speed * speed,
          (static_cast<double>(wet_count()) + total.rho) / cells * units_.density,
          total.velocity[0] / cells * speed,
          total.velocity[1] / cells * speed,
          total.velocity[2] / cells * speed,
          std::sqrt(total.peak_speed_squared) * speed};
}

}  // namespace spillway::lbm
