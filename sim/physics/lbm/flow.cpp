#include "sim/physics/lbm/flow.hpp"

#include "kernels/lbm/drivers.hpp"
#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/lbm/mask.hpp"

namespace spillway::lbm {

const Flow& Flow::add_to(Model& model, Parts parts) {
  const auto flow = std::make_shared<Flow>(std::move(parts), model.problem.grid.axes);
  Problem& problem = model.problem;
  const Lattice& lattice = flow->lattice();
  flow->id_ = model.add_physics<FlowSums>(flow, flow->add_fields(problem.fields));
  problem.time_step = flow->units().time_step;
  problem.cost = {
      .bytes = 2.0 * static_cast<double>(problem.fields[flow->fields_.moments].cell_bytes()),
      .share_of_limit = lattice.precision == Precision::fp32 ? 0.87 : 0.8,
      .fp64_instructions = lattice.precision == Precision::fp64 ? 250.0 : 0};
  if (can_fuse_steps(lattice, flow->geometry().timed()) && !flow->fields_.temperature)
    problem.cost.fused = {fused_steps, 1.6, longest_fused_column};
  for (int axis = 0; axis < 3; ++axis)
    problem.periodic.at(axis) = lattice.faces[axis][0] == Face::periodic;
  return *flow;
}

PhysicsSpec Flow::add_fields(FieldSet& fields) {
  constexpr std::array types{ValueType::f32, ValueType::f64, ValueType::u32};
  const ValueType type = types.at(static_cast<std::size_t>(lattice().precision));
  const int words = with_storage(lattice().precision, [](auto storage) { return storage.words; });
  FlowFields& own = fields_;
  own.moments = fields.add({"moments", FieldKind::state, words, type});
  own.next = fields.add({"next", FieldKind::scratch, words, type});
  if (lattice().precision == Precision::fixed16)
    fields[own.moments].trial_bytes.assign(words, Fixed16::zero >> 24);
  Stage stage{.reads_around = {own.moments}, .writes = {own.next}};
  if (lattice().has_mask)
    stage.reads_around.push_back(own.mask =
                                     fields.add({"mask", FieldKind::constant, 1, ValueType::u8}));
  if (lattice().averaging.is_on) {
    own.averages =
        fields.add({"averages", FieldKind::state, 2 * averaged_values, ValueType::f32, true});
    stage.writes.push_back(own.averages);
  }
  if (lattice().is_extrapolated) {
    own.earlier_density = fields.add({"earlier_density", FieldKind::state, 1, type, true});
    stage.writes.push_back(own.earlier_density);
  }
  // A step leaves its loads in the boundary cells.
  own.boundary_cells = parts_.boundary_cells;
  if (own.boundary_cells) stage.writes.push_back(own.boundary_cells);

  Binding binding{.sparse = own.boundary_cells};
  binding.rings[current_ring] = own.moments;
  binding.rings[next_ring] = own.next;
  binding.rings[mask_ring] = own.mask;
  binding.rings[earlier_ring] = own.earlier_density;
  binding.rings[averages_ring] = own.averages;
  binding.rings[temperature_ring] = own.temperature = parts_.temperature;
  return {.radius = 1, .binding = binding, .stages = {stage}, .swaps = {{own.moments, own.next}}};
}

std::unique_ptr<Kernels> Flow::kernels([[maybe_unused]] Launcher* launcher) const {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr) return gpu_kernels(lattice(), geometry().timed(), *launcher);
#endif
  return cpu_kernels(lattice(), geometry().timed());
}

void Flow::start_row(const FlowRow& row, const FieldViews& views, int y, int z) const {
  const Extent n = lattice().cells;
  const Index start = Index{y} * n.x;
  if (const auto x = write_equilibrium(lattice(), row, views[fields_.moments].plane(z), y)) {
    const auto [i, j, k] = axes_(Cell{*x, y, z});
    throw bad_input(
        "initial: the velocity or pressure in cell [{}, {}, {}] is beyond the range of {}; "
        "raise fluid.reference_velocity, or shorten the time step",
        i, j, k, lattice().precision == Precision::fixed16 ? "fixed16" : "the lattice");
  }
  if (fields_.earlier_density) {
    const RingView& earlier = views[fields_.earlier_density];
    const Index row_bytes = earlier.plane_bytes / n.y;
    std::fill_n(earlier.plane(z) + y * row_bytes, row_bytes, std::byte{});
  }
  for (int k = 0; k < 2 * averaged_values && fields_.averages; ++k)
    std::fill_n(views[fields_.averages].plane<float>(z) + k * n.area() + start, n.x, 0.0F);
}

void Flow::write_initial_state(const FieldViews& views, PlaneRange planes) const {
  FlowRow at_rest;
  at_rest.fill(std::vector<double>(lattice().cells.x));
  for_rows(lattice().cells.y, planes, [&]() -> RowWorker {
    return [&, fill = parts_.initial, row = at_rest](int y, int z) mutable {
      if (fill) fill(y, z, row);
      start_row(row, views, y, z);
    };
  });
}

void Flow::write_constants(const FieldViews& views, PlaneRange planes) const {
  if (fields_.mask) write_mask(lattice(), geometry().wet_cells(), views[fields_.mask], planes);
}

void Flow::clear_unused(const CellRun& cells) const {
  if (geometry().wet_cells() == nullptr) return;
  const MaskByte* mask = cells.plane<MaskByte>(fields_.mask);
  with_storage(lattice().precision, [&]<class Storage>(Storage) {
    auto* words = cells.plane<typename Storage::Word>(fields_.moments);
    for (int k = 0; k < Storage::words; ++k, words += cells.area) {
      for (Index i = cells.begin; i < cells.end; ++i)
        words[i] = (mask[i] & own_bit) != 0 ? Storage::zero : words[i];
    }
  });
}

}  // namespace spillway::lbm
