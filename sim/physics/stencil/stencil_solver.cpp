#include "sim/physics/stencil/stencil_solver.hpp"

#include <cstring>

namespace spillway::stencil {

std::string describe(const ValueRange& range) {
  if (range.least == range.most) return fmt::format("{:.6g}", range.most);
  return fmt::format("{:.6g} to {:.6g}", range.least, range.most);
}

StencilSolver::StencilSolver(const Setting& run, std::string field, std::string unit) {
  setup_.fp64 = run["precision"].choice({"fp32", "fp64"}, 0) == 1;
  field_ = {std::move(field), 1, std::move(unit), setup_.fp64 ? hdf5::Type::f64 : hdf5::Type::f32};
}

void StencilSolver::define_problem(const Grid& grid, Scheme scheme, double time_step) {
  const LevelSpec& level = scheme.levels.front();
  const auto accesses = level.reads_around.size() + level.reads_own.size() + level.writes.size();
  problem_.grid = grid;
  problem_.time_step = time_step;
  problem_.sum_bytes = sizeof(Totals);
  problem_.bytes_per_update = static_cast<double>(accesses * field_.cell_bytes());
  if (setup_.fp64) problem_.fp64_instructions = 4 + 9 * scheme.radius;
  problem_.scheme = std::move(scheme);
  for (int axis = 0; axis < 3; ++axis) problem_.periodic.at(axis) = setup_.bounds.is_periodic(axis);
}

SideData StencilSolver::side_data(PlaneRange stored) const {
  SideData data{.item_bytes = sizeof(Injection), .first_item = {0}};
  std::vector<Injection> list;
  for (int z = stored.begin; z < stored.end; ++z) {
    list.clear();
    add_injections(wrap(z, problem_.grid.cells.z), list);
    for (Injection& injection : list) injection.cell.z = z;
    const auto bytes = std::as_bytes(std::span(list));
    data.items.insert(data.items.end(), bytes.begin(), bytes.end());
    data.first_item.push_back(data.first_item.back() + std::ssize(list));
  }
  return data;
}

void StencilSolver::write_rows(const RingView& to, PlaneRange planes, const RowFiller& fill) const {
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

void StencilSolver::decode(std::size_t /*field*/, const CellRun& cells, std::byte* out) const {
  const Index bytes = field_.cell_bytes();
  if (cells.end == cells.begin) return;
  std::memcpy(out, (*cells.rings)[current_ring].plane(cells.z) + cells.begin * bytes,
              (cells.end - cells.begin) * bytes);
}

Totals StencilSolver::totals_of(std::span<const std::byte> sums) const {
  const Box& box = setup_.monitored;
  return total_of<Totals>(
      sums.subspan(box.low[2] * sizeof(Totals), box.extent().z * sizeof(Totals)));
}

std::string StencilSolver::remedy() const {
  return fmt::format(
      "the {} has outgrown the range of numbers; check the size of the sources and "
      "the initial values{}",
      field_.name, setup_.fp64 ? "" : ", or set run.precision to \"fp64\"");
}

}  // namespace spillway::stencil
