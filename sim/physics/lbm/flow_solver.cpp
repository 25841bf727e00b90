#include "sim/physics/lbm/flow_solver.hpp"

#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/observables.hpp"
#include "sim/physics/lbm/mask.hpp"

namespace spillway::lbm {
namespace {

// The storage's own test is meant for the result of a step, and misses values far out of range.
template <class Real>
bool fits(const Moments<Real>& m, const Lattice& lattice) {
  const bool is_fixed = lattice.precision == Precision::fixed16;
  const Real most = is_fixed ? lattice.quanta.momentum.range() : 1e6F;
  return std::abs(m.rho) <= (is_fixed ? lattice.quanta.density.range() : 1) &&
         std::abs(m.x) <= most && std::abs(m.y) <= most && std::abs(m.z) <= most;
}

}  // namespace

void FlowSolver::define_problem(const Grid& grid) {
  constexpr std::array types{hdf5::Type::f32, hdf5::Type::f64, hdf5::Type::u32};
  constexpr std::array shares_of_limit{0.87, 0.8, 0.8};
  const auto precision = static_cast<std::size_t>(lattice_.precision);
  const int words = with_storage(lattice_.precision, [](auto storage) { return storage.words; });
  Scheme scheme{.radius = 1,
                .rings = {{"moments", FieldKind::state, words, types.at(precision)},
                          {"next", FieldKind::scratch, words, types.at(precision)}},
                .levels = {{.reads_around = {current_ring}, .writes = {next_ring}}},
                .swap = {{current_ring, next_ring}}};
  if (lattice_.precision == Precision::fixed16)
    scheme.rings[current_ring].trial_bytes.assign(words, Fixed16::zero >> 24);
  if (lattice_.has_mask) {
    scheme.rings.push_back({"mask", FieldKind::constant, 1, hdf5::Type::u8});
    scheme.levels[0].reads_around.push_back(mask_ring);
  }
  if (is_averaged()) {
    scheme.rings.push_back({"averages", FieldKind::state, 2 * averaged_values, hdf5::Type::f32, true});
    scheme.levels[0].writes.push_back(lattice_.averaging.ring);
  }
  if (lattice_.is_extrapolated) {
    scheme.rings.push_back({"earlier_density", FieldKind::state, 1, types.at(precision), true});
    scheme.levels[0].writes.push_back(earlier_ring);
  }
  problem_ = {.grid = grid,
              .scheme = scheme,
              .time_step = units_.time_step,
              .sum_bytes = sizeof(FlowSums),
              .bytes_per_update = 2.0 * static_cast<double>(scheme.rings[0].cell_bytes()),
              .share_of_limit = shares_of_limit.at(precision),
              .fp64_instructions = lattice_.precision == Precision::fp64 ? 250.0 : 0};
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

void FlowSolver::write_equilibrium(const FlowRow& row, const Rings& rings, int y, int z) const {
  const Extent n = lattice_.cells;
  const Index start = Index{y} * n.x;
  with_storage(lattice_.precision, [&]<class Storage>(Storage) {
    using Real = typename Storage::Real;
    using Word = typename Storage::Word;
    const Real* force = lattice_.fluid<Real>().force;
    // A few cells at a time, since the fields of one often lie a power of two apart and evict each
    // other.
    constexpr int run = 64;
    std::array<Word, std::size_t{Storage::words} * run> words;
    for (int x = 0; x < n.x; ++x) {
      const double ux = row.values[0][x], uy = row.values[1][x], uz = row.values[2][x],
                   d = 1 + row.values[3][x];
      // Without the half force, odd and even steps would disagree for ever.
      const Moments<Real> m{Real(row.values[3][x]),      Real(d * ux + force[0] / 2),
                            Real(d * uy + force[1] / 2), Real(d * uz + force[2] / 2),
                            Real(d * ux * ux),           Real(d * uy * uy),
                            Real(d * uz * uz),           Real(d * ux * uy),
                            Real(d * ux * uz),           Real(d * uy * uz)};
      if (!store_cell<Storage>(m, &words[x % run], run, lattice_.quanta) || !fits(m, lattice_)) {
        throw bad_input(
            "initial: the velocity or pressure in cell [{}, {}, {}] is beyond the range of {}; "
            "raise fluid.reference_velocity, or shorten the time step",
            x, y, z, lattice_.precision == Precision::fixed16 ? "fixed16" : "the lattice");
      }
      for (int k = 0; k < Storage::words && (x % run == run - 1 || x == n.x - 1); ++k) {
        std::copy_n(&words[k * run], x % run + 1,
                    rings[current_ring].plane<Word>(z) + k * n.area() + start + x / run * run);
      }
    }
  });
  if (lattice_.is_extrapolated) {
    const Index bytes = problem_.scheme.rings[earlier_ring].cell_bytes();
    std::fill_n(rings[earlier_ring].plane(z) + start * bytes, n.x * bytes, std::byte{});
  }
  for (int k = 0; k < 2 * averaged_values && is_averaged(); ++k) {
    std::fill_n(rings[lattice_.averaging.ring].plane<float>(z) + k * n.area() + start, n.x, 0.0F);
  }
}

void FlowSolver::write_constants(const Rings& rings, PlaneRange planes) const {
  write_mask(lattice_, wet_cells(), rings[mask_ring], planes);
}

void FlowSolver::tidy(const CellRun& cells) const {
  if (wet_cells() == nullptr) return;
  const MaskByte* mask = (*cells.rings)[mask_ring].plane<MaskByte>(cells.z);
  with_storage(lattice_.precision, [&]<class Storage>(Storage) {
    auto* words = (*cells.rings)[current_ring].plane<typename Storage::Word>(cells.z);
    for (int k = 0; k < Storage::words; ++k, words += cells.area) {
      for (Index i = cells.begin; i < cells.end; ++i)
        words[i] = (mask[i] & own_bit) != 0 ? Storage::zero : words[i];
    }
  });
}

// Each velocity is followed by its pressure.
std::vector<OutputField> FlowSolver::fields() const {
  const auto type = lattice_.precision == Precision::fp64 ? hdf5::Type::f64 : hdf5::Type::f32;
  const auto f32 = hdf5::Type::f32, f64 = hdf5::Type::f64;
  std::vector<OutputField> all{{"velocity", 3, "m/s", type},
                               {"pressure", 1, "Pa", has_wide_pressure_ ? f64 : type}};
  if (is_averaged()) {
    all.insert(all.end(),
               {{"mean_velocity", 3, "m/s", f32, first_mean_step_},
                {"mean_pressure", 1, "Pa", has_wide_pressure_ ? f64 : f32, first_mean_step_},
                {"rms_velocity", 3, "m/s", f32, first_mean_step_},
                {"rms_pressure", 1, "Pa", f32, first_mean_step_}});
  }
  if (wet_cells() != nullptr) all.push_back({"solid", 1, "1", hdf5::Type::u8});
  return all;
}

// The lattice's pressure with the ambient one added, in the cells that hold fluid.
void FlowSolver::decode_pressure(bool is_mean, const CellRun& cells, std::byte* out) const {
  const Rings& rings = *cells.rings;
  const bool is_wide = fields().at(is_mean ? 3 : 1).type == hdf5::Type::f64;
  const float* means =
      is_mean ? rings[lattice_.averaging.ring].plane<float>(cells.z) + 3 * cells.area : nullptr;
  const int width = lattice_.cells.x;
  with_storage(lattice_.precision, [&]<class Storage>(Storage) {
    const FlowPlane<Storage> plane(lattice_, rings[current_ring], rings[mask_ring], cells.z,
                                   cells.area);
    for (Index i = cells.begin; i < cells.end; ++i) {
      const auto flow = plane.at(i);
      const auto [z, in_plane] = cells.address(i);
      const auto [y, x] = std::div(in_plane, width);
      const double value = flow.solid ? 0
                                      : units_.pressure() * (is_mean ? means[i] : flow.rho) +
                                            ambient_(problem_.grid.centre(x, y, z));
      if (is_wide) {
        reinterpret_cast<double*>(out)[i - cells.begin] = value;
      } else {
        reinterpret_cast<float*>(out)[i - cells.begin] = static_cast<float>(value);
      }
    }
  });
}

void FlowSolver::decode(std::size_t field, const CellRun& cells, std::byte* out) const {
  if ((field == 1 || field == 3) && (ambient_.level != 0 || ambient_.has_weight()))
    return decode_pressure(field == 3, cells, out);
  const Rings& rings = *cells.rings;
  const bool is_velocity = field % 2 == 0;
  const double scale = is_velocity ? units_.velocity() : units_.pressure();
  if (field == (is_averaged() ? 6 : 2)) {
    const MaskByte* mask = rings[mask_ring].plane<MaskByte>(cells.z);
    for (Index i = cells.begin; i < cells.end; ++i)
      *out++ = static_cast<std::byte>((mask[i] & own_bit) != 0);
  } else if (field >= 2) {
    const bool is_rms = field >= 4;
    const float* values = rings[lattice_.averaging.ring].plane<float>(cells.z) +
                          ((is_rms ? averaged_values : 0) + (is_velocity ? 0 : 3)) * cells.area;
    auto* to = reinterpret_cast<float*>(out);
    for (Index i = cells.begin; i < cells.end; ++i) {
      for (int k = 0; k < (is_velocity ? 3 : 1); ++k) {
        const double value = values[k * cells.area + i];
        *to++ = static_cast<float>(scale * (is_rms ? std::sqrt(std::max(value, 0.0)) : value));
      }
    }
  } else {
    with_storage(lattice_.precision, [&]<class Storage>(Storage) {
      using Real = typename Storage::Real;
      const FlowPlane<Storage> plane(lattice_, rings[current_ring], rings[mask_ring], cells.z,
                                     cells.area);
      auto* to = reinterpret_cast<Real*>(out);
      for (Index i = cells.begin; i < cells.end; ++i) {
        const CellFlow<Real> flow = plane.at(i);
        for (int k = 0; k < (is_velocity ? 3 : 1); ++k)
          *to++ = static_cast<Real>(scale * (is_velocity ? flow.velocity[k] : flow.rho));
      }
    });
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
