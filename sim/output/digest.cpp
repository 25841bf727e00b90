#include "sim/output/digest.hpp"

namespace spillway {

void for_cell_runs(const Rings& rings, PlaneRange planes, Index area,
                   const std::function<void(const CellRun&)>& act) {
  constexpr Index run = 16384;
  const Index runs = divide_up(area, run);
#pragma omp parallel for if (planes.size() * area > run)
  for (Index i = 0; i < planes.size() * runs; ++i) {
    const Index begin = i % runs * run;
    act({&rings, planes.begin + static_cast<int>(i / runs), area, begin,
         std::min(area, begin + run)});
  }
}

Digest::Digest(const Problem& problem)
    : problem_(&problem), sums_(problem.scheme.rings.size() * problem.grid.cells.z) {}

void Digest::add(const Rings& on_host, FieldKind holds, PlaneRange planes) {
  for (const int ring : problem_->scheme.rings_holding(holds)) {
    const RingView& view = on_host.at(ring);
    const Index fields = problem_->scheme.rings[ring].fields;
    const Index field_bytes = view.plane_bytes / fields;
    std::vector<Checksum> parts(planes.size() * fields);
#pragma omp parallel for
    for (Index i = 0; i < std::ssize(parts); ++i) {
      const std::byte* plane = view.plane(planes.begin + static_cast<int>(i / fields));
      parts[i] = checksum(std::span(plane + i % fields * field_bytes, field_bytes));
    }
    for (int z = planes.begin; z < planes.end; ++z) {
      sums_[Index{ring} * problem_->grid.cells.z + z] =
          checksum(std::span(parts).subspan((z - planes.begin) * fields, fields));
    }
  }
}

void Digest::add_tidied(const Solver& solver, const Rings& on_host, PlaneRange planes) {
  for_cell_runs(on_host, planes, problem_->grid.cells.area(),
                [&](const CellRun& cells) { solver.tidy(cells); });
  add(on_host, FieldKind::state, planes);
  add(on_host, FieldKind::constant, planes);
}

void Digest::merge(const MpiCommunicator& comm) { comm.merge(std::as_writable_bytes(std::span(sums_))); }

std::span<const Checksum> Digest::planes(int ring) const {
  const Index count = problem_->grid.cells.z;
  return std::span(sums_).subspan(ring * count, count);
}

Checksum Digest::total(FieldKind holds) const {
  std::vector<Checksum> rings;
  for (const int ring : problem_->scheme.rings_holding(holds))
    rings.push_back(checksum(planes(ring)));
  return checksum(rings);
}

Digest digest_of(Simulation& simulation) {
  Digest digest(simulation.solver().problem());
  const MpiCommunicator& comm = simulation.domain().comm();
  comm.agree([&] {
    simulation.state().read(simulation.domain().owned(),
                            [&](const Rings& rings, PlaneRange planes) {
                              digest.add_tidied(simulation.solver(), rings, planes);
                            });
  });
  digest.merge(comm);
  return digest;
}

}  // namespace spillway
