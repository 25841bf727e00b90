#include "sim/physics/stencil/stencil_physics.hpp"

namespace spillway::stencil {

std::string describe(const ValueRange& range) {
  if (range.least == range.most) return fmt::format("{:.6g}", range.most);
  return fmt::format("{:.6g} to {:.6g}", range.least, range.most);
}

Fact stability_fact(double time_step, double limit) {
  return {"stability",
          fmt::format("the time step is {:.2g} of the limit of {:.6g}", time_step / limit, limit)};
}

StencilPhysics::StencilPhysics(Problem& problem, const Grid& grid, Setup setup,
                               const std::string& name)
    : problem_(problem), setup_(std::move(setup)), scalar_(add_field(name, FieldKind::state)) {
  problem.grid = grid;
  for (int axis = 0; axis < 3; ++axis) problem.periodic.at(axis) = setup_.bounds.is_periodic(axis);
}

FieldId StencilPhysics::add_field(const std::string& name, FieldKind kind) {
  return problem_.fields.add({name, kind, 1, setup_.fp64 ? ValueType::f64 : ValueType::f32});
}

FieldId StencilPhysics::add_injections(
    const SparseLimit& most, const std::function<void(int, std::vector<Injection>&)>& append) {
  return problem_.fields.add_sparse<Injection>(
      "injections", most, [append, n = problem_.grid.cells](PlaneRange stored) {
        std::vector<std::vector<Injection>> planes(stored.size());
        for (int z = stored.begin; std::vector<Injection>& list : planes) {
          append(wrap(z, n.z), list);
          for (Injection& injection : list) injection.cell.z = z;
          ++z;
        }
        return planes;
      });
}

void StencilPhysics::set_cost(const PhysicsSpec& spec, double share_of_limit) {
  const Stage& stage = spec.stages.front();
  Index bytes = 0;
  for (const FieldIds& ids : {stage.reads_around, stage.reads_own, stage.writes})
    bytes += problem_.fields.cell_bytes(ids);
  problem_.cost = {static_cast<double>(bytes), share_of_limit,
                   setup_.fp64 ? 4.0 + 9 * spec.radius : 0};
}

void StencilPhysics::write_rows(const RingView& to, PlaneRange planes,
                                const RowFiller& fill) const {
  const Extent n = problem_.grid.cells;
  for_rows(n.y, planes, [&]() -> RowWorker {
    return [&, fill, row = std::vector<double>(n.x)](int y, int z) mutable {
      fill(y, wrap(z, n.z), row);
      with_real(setup_.fp64, [&](auto zero) {
        std::ranges::copy(row, to.plane<decltype(zero)>(z) + Index{y} * n.x);
      });
    };
  });
}

Quantity StencilPhysics::quantity(const std::string& unit) const {
  const Field& field = problem_.fields[scalar_];
  return {{field.name, 1, unit, field.type},
          [id = scalar_, bytes = field.cell_bytes()](const CellRun& cells, std::byte* out) {
            std::copy_n(cells.plane<std::byte>(id) + cells.begin * bytes,
                        (cells.end - cells.begin) * bytes, out);
          }};
}

Totals StencilPhysics::totals_of(std::span<const Totals> planes) const {
  return total_of(planes.subspan(setup_.monitored.low[2], setup_.monitored.extent().z));
}

std::string StencilPhysics::remedy() const {
  return fmt::format(
      "the {} has outgrown the range of numbers; check the size of the sources and "
      "the initial values{}",
      problem_.fields[scalar_].name, setup_.fp64 ? "" : ", or set run.precision to \"fp64\"");
}

}  // namespace spillway::stencil
