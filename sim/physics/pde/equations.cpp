#include "sim/physics/pde/equations.hpp"

#include "kernels/pde/drivers.hpp"
#include "kernels/pde/gpu_shapes.hpp"

namespace spillway::pde {
namespace {

// Each level reads its inputs once and writes its outputs once, unless instructions hold it up. The
// figures are estimates, from what the built-in stencils reach.
UpdateCost cost_of(const Scheme& scheme) {
  constexpr double best_share = 0.85, instructions_per_byte = 5;
  UpdateCost cost{.bytes = 0};
  double time = 0;  // As the bytes that could be moved in it.
  for (const Level& level : scheme.levels) {
    const auto bytes =
        static_cast<double>((level.inputs.size() + level.outputs.size()) * scheme.value_bytes());
    double instructions = 0;
    for (const Node& node : level.program.nodes) {
      instructions += instructions_of(node) * (scheme.fp64 ? 2 : 1);
      if (scheme.fp64 || node.is_wide) cost.fp64_instructions += instructions_of(node);
    }
    cost.bytes += bytes;
    time += std::max(bytes / best_share, instructions / instructions_per_byte);
  }
  cost.share_of_limit = cost.bytes / time;
  if (const auto shape = fused_shape(scheme))
    cost.fused = {fused_steps, 1.5, shape->longest_column};
  return cost;
}

}  // namespace

Equations::Equations(const Deck& deck)
    : system_(deck), facts_(system_), layout_(facts_), scheme_(make_scheme(facts_, layout_)) {
  const Index most_values = Index{1} << cell_index_bits;
  if (system_.grid.cells.volume() > most_values / std::ssize(system_.fields)) {
    throw deck["grid"]["cells"].error("with {} fields, a grid may have at most {} cells",
                                      system_.fields.size(),
                                      most_values / std::ssize(system_.fields));
  }
  for (const int field : system_.fields_where(std::not_fn(&Variable::is_derived)))
    starts_.emplace(field, Sampler::of_start(facts_, field));
}

PhysicsSpec Equations::describe(Problem& problem) {
  problem.grid = system_.grid;
  problem.periodic = {system_.periodic[0], system_.periodic[1], scheme_.is_periodic_in_z};
  problem.time_step = system_.time_step;
  problem.fault_names = facts_.fault_names();
  problem.cost = cost_of(scheme_);
  PhysicsSpec spec = layout_.add_rings(problem);
  binding_ = spec.binding;
  spec.radius = scheme_.radius;
  for (const Level& level : scheme_.levels) spec.stages.push_back(stage_of(level));
  return spec;
}

Stage Equations::stage_of(const Level& level) const {
  Stage stage;
  const auto note = [&](FieldIds& ids, Place place) {
    const FieldId id = binding_.rings.at(place.ring);
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  };
  for (const Input& input : level.inputs) {
    // Fused steps take in the planes around them of every input.
    const bool is_around = input.low[2] < 0 || input.high[2] > 0 || scheme_.is_one_swap;
    note(is_around ? stage.reads_around : stage.reads_own, input.place);
  }
  for (const Output& output : level.outputs) note(stage.writes, output.place);
  return stage;
}

RingView Equations::ring_of(int field, const FieldViews& views, Index area) const {
  const Place place = layout_.place(field);
  RingView ring = views[binding_.rings.at(place.ring)];
  ring.data += place.component * area * scheme_.value_bytes();
  return ring;
}

std::unique_ptr<Kernels> Equations::kernels([[maybe_unused]] Launcher* launcher) const {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr)
    return gpu_kernels(scheme_, dynamic_cast<KernelCompiler&>(*launcher), gpu_summer(*launcher));
#endif
  return cpu_kernels(scheme_);
}

void Equations::write_constants(const FieldViews& views, PlaneRange planes) const {
  write(false, views, planes);
}

void Equations::write_initial_state(const FieldViews& views, PlaneRange planes) const {
  write(true, views, planes);
}

void Equations::write(bool stepped, const FieldViews& views, PlaneRange planes) const {
  const Extent n = scheme_.cells;
  for (const auto& [field, sampler] : starts_) {
    if (system_.fields[field].is_stepped() != stepped) continue;
    const RingView ring = ring_of(field, views, n.area());
    sampler.for_each_row(planes, 0, [&](int y, int z, std::span<const double> row) {
      if (scheme_.fp64) {
        std::ranges::copy(row, ring.plane<double>(z) + Index{y} * n.x);
      } else {
        std::ranges::copy(row, ring.plane<float>(z) + Index{y} * n.x);
      }
    });
  }
}

std::string Equations::remedy() const {
  return fmt::format(
      "its value there is not finite. Try a shorter run.time_step, such as {:g}; if the time of "
      "the failure stays the same, look for a division by zero, a root or logarithm of a negative "
      "number, or a wrong sign",
      system_.time_step / 2);
}

}  // namespace spillway::pde
