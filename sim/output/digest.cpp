#include "sim/output/digest.hpp"

namespace spillway {

void for_cell_runs(const FieldViews& views, PlaneRange planes, Index area,
                   const std::function<void(const CellRun&)>& act) {
  constexpr Index run = 16384;
  const Index runs = divide_up(area, run);
#pragma omp parallel for if (planes.size() * area > run)
  for (Index i = 0; i < planes.size() * runs; ++i) {
    const Index begin = i % runs * run;
    act({&views, planes.begin + static_cast<int>(i / runs), area, begin,
         std::min(area, begin + run)});
  }
}

Digest::Digest(const Problem& problem)
    : problem_(&problem), sums_(Index{problem.fields.size()} * problem.grid.cells.z) {}

void Digest::add(const FieldViews& on_host, FieldKind kind, PlaneRange planes) {
  for (const FieldId id : problem_->fields.of_kind(kind)) {
    const RingView& view = on_host[id];
    const Index count = problem_->fields[id].components;
    const Index part_bytes = view.plane_bytes / count;
    std::vector<Checksum> parts(planes.size() * count);
#pragma omp parallel for
    for (Index i = 0; i < std::ssize(parts); ++i) {
      const std::byte* plane = view.plane(planes.begin + static_cast<int>(i / count));
      parts[i] = checksum(std::span(plane + i % count * part_bytes, part_bytes));
    }
    for (int z = planes.begin; z < planes.end; ++z) {
      sums_[Index{id.index()} * problem_->grid.cells.z + z] =
          checksum(std::span(parts).subspan((z - planes.begin) * count, count));
    }
  }
}

void Digest::add_cleared(const Model& model, const FieldViews& on_host, PlaneRange planes) {
  for_cell_runs(on_host, planes, problem_->grid.cells.area(), [&](const CellRun& cells) {
    for (const auto& physics : model.physics) physics->clear_unused(cells);
  });
  add(on_host, FieldKind::state, planes);
  add(on_host, FieldKind::constant, planes);
}

void Digest::merge(const MpiCommunicator& comm) {
  comm.merge(std::as_writable_bytes(std::span(sums_)));
}

std::span<const Checksum> Digest::planes(FieldId id) const {
  const Index count = problem_->grid.cells.z;
  return std::span(sums_).subspan(id.index() * count, count);
}

Checksum Digest::total(FieldKind kind) const {
  std::vector<Checksum> fields;
  for (const FieldId id : problem_->fields.of_kind(kind)) fields.push_back(checksum(planes(id)));
  return checksum(fields);
}

Digest digest_of(Simulation& simulation) {
  Digest digest(simulation.model().problem);
  const MpiCommunicator& comm = simulation.domain().comm();
  comm.agree([&] {
    simulation.state().read(simulation.domain().owned(),
                            [&](const FieldViews& views, PlaneRange planes) {
                              digest.add_cleared(simulation.model(), views, planes);
                            });
  });
  digest.merge(comm);
  return digest;
}

}  // namespace spillway
