#include "sim/physics/wave/acoustics.hpp"

#include "kernels/wave/drivers.hpp"
#include "kernels/wave/layer.hpp"

namespace spillway::wave {

Acoustics::Acoustics(Problem& problem, Shot shot)
    : StencilPhysics(problem, shot.padded.grid(),
                     {shot.padded.bounds(), shot.padded.inner(), shot.fp64},
                     shot.has_density() ? "scaled_pressure" : "pressure"),
      shot_(std::move(shot)),
      previous_(add_field("previous", FieldKind::state)),
      courant_(add_field("courant", FieldKind::constant)),
      weights_(shot_) {
  problem.time_step = shot_.time_step;
  problem.shown = shot_.padded.inner();
  setup_.signals = {
      static_cast<int>(shot_.sources.size()), [this](int source, Index step) {
        return shot_.sources[source].wavelet(static_cast<double>(step) * shot_.time_step);
      }};
  if (shot_.has_density()) {
    density_ = add_field("density", FieldKind::constant);
    problem.fields[density_].components = 2;
  }
  add_layers();
}

void Acoustics::add_layers() {
  const Medium medium = shot_.medium();
  const Extent n = problem_.grid.cells;
  if (const Index values = side_values_before(medium, n, 2); values > 0) {
    sides_ = add_field("side_layers", FieldKind::state);
    problem_.fields[sides_].packed_bytes = values * problem_.fields[sides_].cell_bytes();
  }
  if (const LayerSlots slots(medium, n, 2); slots.count() > 0) {
    ends_ = add_field("end_layers", FieldKind::ends);
    problem_.fields[ends_].components = layer_memories;
    problem_.fields[ends_].gap = {slots.low, n.z - slots.high};
  }
}

// They read the pressure and the speed, and read and write the memories and the new pressure.
double Acoustics::layer_bytes() const {
  const Extent n = problem_.grid.cells;
  double share = 0;
  for (int axis = 0; axis < 3; ++axis)
    share += 1.0 * LayerSlots(shot_.medium(), n, axis).count() / n[axis];
  return share * (2 * layer_memories + 4) *
         static_cast<double>(problem_.fields[scalar()].cell_bytes());
}

PhysicsSpec Acoustics::add_step() {
  // Ghost planes of a periodic axis repeat the sources, once for each time they wrap.
  const Index count = std::ssize(shot_.injections);
  const Index per_plane = problem_.periodic[2] ? divide_up<Index>(count, problem_.grid.cells.z) : 0;
  const FieldId sources = add_injections({per_plane, count}, [this](int z, auto& list) {
    const auto in_plane =
        std::ranges::equal_range(shot_.injections, z, {}, [](const auto& i) { return i.cell.z; });
    list.assign(in_plane.begin(), in_plane.end());
  });
  PhysicsSpec spec{.radius = reach,
                   .binding = {.sparse = sources},
                   .stages = {{.reads_around = {scalar()},
                               .reads_own = {previous_, courant_, sources},
                               .writes = {previous_}}},
                   .swaps = {{scalar(), previous_}}};
  spec.binding.rings[stencil::current_ring] = scalar();
  spec.binding.rings[previous_ring] = previous_;
  spec.binding.rings[courant_ring] = courant_;
  spec.binding.rings[density_ring] = density_;
  spec.binding.rings[sides_ring] = sides_;
  spec.binding.rings[ends_ring] = ends_;
  set_cost(spec, 0.9);
  problem_.cost.bytes += layer_bytes();
  Stage& stage = spec.stages.front();
  if (density_) {
    stage.reads_own.push_back(density_);
    // A step reads the central weights, but not the scales.
    problem_.cost.bytes += static_cast<double>(problem_.fields[scalar()].cell_bytes());
  }
  if (sides_) stage.reads_own.push_back(sides_), stage.writes.push_back(sides_);
  return spec;
}

Quantity Acoustics::pressure() const {
  Quantity pressure = quantity("Pa");
  if (!density_) return pressure;
  pressure.field.name = "pressure";
  pressure.decode = [state = scalar(), density = density_, fp64 = shot_.fp64](const CellRun& cells,
                                                                              std::byte* out) {
    stencil::with_real(fp64, [&](auto zero) {
      using Real = decltype(zero);
      const Real* values = cells.plane<Real>(state);
      std::transform(values + cells.begin, values + cells.end,
                     pressure_scales<Real>((*cells.views)[density], cells.z) + cells.begin,
                     reinterpret_cast<Real*>(out), std::multiplies<>());
    });
  };
  return pressure;
}

std::unique_ptr<Kernels> Acoustics::kernels([[maybe_unused]] Launcher* launcher) const {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr) return gpu_kernels(shot_.medium(), setup_, *launcher);
#endif
  return cpu_kernels(shot_.medium(), setup_);
}

void Acoustics::write_constants(const FieldViews& views, PlaneRange planes) const {
  const double scale = problem_.time_step / problem_.grid.spacing[0];
  write_rows(views[courant_], planes,
             [&, speed = shot_.speed](int y, int z, std::span<double> row) mutable {
               shot_.padded.fill_row(speed, y, z, row);
               for (double& value : row) value = (value * scale) * (value * scale);
             });
  if (density_) weights_.write(views[density_], planes);
}

void Acoustics::write_initial_state(const FieldViews& views, PlaneRange planes) const {
  const PaddedGrid& padded = shot_.padded;
  const auto is_free_to_move = [&](int axis, int i) {
    return i >= padded.inner().low.at(axis) && i < padded.inner().high.at(axis) &&
           !padded.is_held_at_zero(axis, i);
  };
  write_rows(views[scalar()], planes,
             [&, pressure = shot_.pressure, density = shot_.density,
              scales = std::vector<double>()](int y, int z, std::span<double> row) mutable {
               std::ranges::fill(row, 0);
               if (!is_free_to_move(1, y) || !is_free_to_move(2, z)) return;
               padded.fill_inner(pressure, y, z, row);
               if (padded.is_held_at_zero(0, 0)) row.front() = row.back() = 0;
               if (!density_ || shot_.initial_peak == 0) return;
               scales.resize(row.size());
               weights_.fill_scales(density, y, z, scales);
               std::ranges::transform(row, scales, row.begin(), std::divides<>());
             });
  const Index row_bytes = views[scalar()].plane_bytes / problem_.grid.cells.y;
  for_rows(problem_.grid.cells.y, planes, [&]() -> RowWorker {
    return [&](int y, int z) {
      std::copy_n(views[scalar()].plane(z) + y * row_bytes, row_bytes,
                  views[previous_].plane(z) + y * row_bytes);
      if (sides_ && y == 0)
        std::fill_n(views[sides_].plane(z), views[sides_].plane_bytes, std::byte{});
    };
  });
}

}  // namespace spillway::wave
