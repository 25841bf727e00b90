#include "sim/output/view.hpp"

#include <cstring>
#include <set>

namespace spillway {
namespace {

constexpr Index most_gathered_cells = Index{1} << 22;

bool is_derived(const std::string& name) {
  return std::ranges::count(derived_fields(), name, &OutputField::name) > 0;
}

Grid view_grid(const ViewSettings& view, const Grid& whole) {
  const auto count = [&](int a) { return divide_up(view.box.extent()[a], view.stride[a]); };
  Grid grid{{count(0), count(1), count(2)}};
  for (int a = 0; a < 3; ++a) {
    grid.spacing[a] = whole.spacing[a] * view.stride[a];
    grid.origin[a] = whole.centre(a, view.box.low[a]) - grid.spacing[a] / 2;
  }
  return grid;
}

std::vector<OutputField> view_fields(const ViewSettings& view, const Solver& solver) {
  std::vector<OutputField> known = solver.fields(), chosen;
  known.insert(known.end(), derived_fields().begin(), derived_fields().end());
  // Without bodies no cell is solid, but a view may still ask.
  known.push_back({"solid", 1, "1", hdf5::Type::u8});
  chosen.reserve(view.fields.size());
  for (const std::string& name : view.fields)
    chosen.push_back(*std::ranges::find(known, name, &OutputField::name));
  return chosen;
}

// A field of the gathered cells; empty if the solver has none of that name.
struct Decoded {
  OutputField field;
  std::vector<std::byte> bytes;

  Decoded(const Solver& solver, const std::string& name, const CellRun& cells) {
    const std::vector<OutputField> fields = solver.fields();
    const auto found = std::ranges::find(fields, name, &OutputField::name);
    if (found == fields.end()) return;
    field = *found;
    bytes.resize(cells.end * field.cell_bytes());
    solver.decode(found - fields.begin(), cells, bytes.data());
  }

  [[nodiscard]] double real(Index i) const {
    return field.type == hdf5::Type::f64 ? reinterpret_cast<const double*>(bytes.data())[i]
                                         : reinterpret_cast<const float*>(bytes.data())[i];
  }
};

// From g[i][j], the derivative of component i along axis j.
std::array<float, 3> derive(const OutputField& field, const std::array<Point, 3>& g) {
  if (field.components == 3)
    return {float(g[2][1] - g[1][2]), float(g[0][2] - g[2][0]), float(g[1][0] - g[0][1])};
  double q = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) q -= g[i][j] * g[j][i] / 2;
  }
  return {float(q)};
}

}  // namespace

const std::vector<OutputField>& derived_fields() {
  static const std::vector<OutputField> fields{{"vorticity", 3, "1/s"},
                                               {"q_criterion", 1, "1/s^2"}};
  return fields;
}

View::View(const ViewSettings& settings, const Solver& solver, const std::filesystem::path& folder,
           const std::string& deck, const MpiCommunicator& comm)
    : settings_(settings),
      solver_(&solver),
      comm_(&comm),
      grid_(view_grid(settings, solver.problem().grid)),
      fields_(view_fields(settings, solver)),
      needs_neighbours_(std::ranges::any_of(settings.fields, is_derived)),
      series_(folder / settings.name, grid_, fields_, deck, comm) {}

Index View::frame_bytes(const ViewSettings& settings, const Solver& solver) {
  return SnapshotSeries::file_bytes(view_grid(settings, solver.problem().grid),
                                    view_fields(settings, solver));
}

Index View::gathered_cells(const ViewSettings& settings, const Problem& problem) {
  const Index around = std::ranges::any_of(settings.fields, is_derived) ? 3 : 1;
  const Extent n = view_grid(settings, problem.grid).cells;
  const auto along = [&](int a) {
    return std::min<Index>({around * n[a], settings.box.extent()[a] + 2, problem.grid.cells[a]});
  };
  const Index plane = along(0) * along(1);
  return std::min(plane * along(2), std::max(most_gathered_cells, around * plane));
}

// At a face that is not periodic, the cell itself, which makes the difference one-sided.
int View::neighbour(int axis, int i, int side) const {
  const Problem& problem = solver_->problem();
  const int n = problem.grid.cells[axis];
  return problem.periodic[axis] ? wrap(i + side, n) : std::clamp(i + side, 0, n - 1);
}

View::Block View::block_for(PlaneRange view_planes) const {
  Block block;
  for (int a = 0; a < 3; ++a) {
    const PlaneRange range = a == 2 ? view_planes : PlaneRange{0, grid_.cells[a]};
    std::set<int> indices;
    for (int i = range.begin; i < range.end; ++i) {
      const int at = settings_.box.low[a] + i * settings_.stride[a];
      indices.insert(at);
      if (needs_neighbours_) indices.insert({neighbour(a, at, -1), neighbour(a, at, 1)});
    }
    block[a].assign(indices.begin(), indices.end());
  }
  return block;
}

std::vector<CellAddress> View::cells_of(const Block& block) const {
  std::vector<CellAddress> cells;
  for (const int z : block[2]) {
    for (const int y : block[1]) {
      for (const int x : block[0]) cells.push_back({z, y * solver_->problem().grid.cells.x + x});
    }
  }
  return cells;
}

bool View::is_small() const {
  const Block block = block_for({0, grid_.cells.z});
  return std::ssize(block[0]) * std::ssize(block[1]) * std::ssize(block[2]) <= most_gathered_cells;
}

void View::emit(const Block& block, const Rings& cells, PlaneRange view_planes,
                const SnapshotSeries::Sink& sink) const {
  const Problem& problem = solver_->problem();
  std::array<std::vector<Index>, 3> offsets;  // Of each grid index among the gathered cells.
  Index count = 1;
  for (int a = 0; a < 3; count *= std::ssize(block[a++])) {
    offsets[a].resize(problem.grid.cells[a]);
    for (Index i = 0; i < std::ssize(block[a]); ++i) offsets[a][block[a][i]] = i * count;
  }
  const auto slot = [&](const Cell& at) {
    return offsets[0][at[0]] + offsets[1][at[1]] + offsets[2][at[2]];
  };
  const auto gradient = [&](const Decoded& velocity, const Cell& at) {
    std::array<Point, 3> g{};
    for (int a = 0; a < 3; ++a) {
      Cell low = at, high = at;
      low[a] = neighbour(a, at[a], -1), high[a] = neighbour(a, at[a], 1);
      const double apart =
          (problem.periodic[a] ? 2 : std::max(high[a] - low[a], 1)) * problem.grid.spacing[a];
      for (int i = 0; i < 3; ++i)
        g[i][a] = (velocity.real(3 * slot(high) + i) - velocity.real(3 * slot(low) + i)) / apart;
    }
    return g;
  };

  const std::vector<CellAddress> addresses = cells_of(block);
  const CellRun run{&cells, 0, count, 0, count, addresses};
  const Decoded solid(*solver_, "solid", run);
  const Index points = grid_.cells.area() * view_planes.size();
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    const bool derived = is_derived(fields_[f].name);
    const Decoded source(*solver_, derived ? "velocity" : fields_[f].name, run);
    const Index bytes = fields_[f].cell_bytes();
    std::vector<std::byte> out(points * bytes);
#pragma omp parallel for
    for (Index i = 0; i < points; ++i) {
      Cell at{int(i % grid_.cells.x), int(i / grid_.cells.x % grid_.cells.y),
              int(i / grid_.cells.area()) + view_planes.begin};
      for (int a = 0; a < 3; ++a) at[a] = settings_.box.low[a] + at[a] * settings_.stride[a];
      if (!derived) {
        if (!source.bytes.empty())
          std::memcpy(&out[i * bytes], &source.bytes[slot(at) * bytes], bytes);
      } else if (solid.bytes.empty() || solid.bytes[slot(at)] == std::byte{}) {
        std::memcpy(&out[i * bytes], derive(fields_[f], gradient(source, at)).data(), bytes);
      }
    }
    sink(f, view_planes, out.data());
  }
}

void View::write_frame(Index step, double time,
                       const std::function<void(const SnapshotSeries::Sink&)>& produce) {
  series_.write(step, time, produce);
  last_written_ = step;
}

std::unique_ptr<Observer> View::observer(const ObserverContext& context, Index last_step) {
  const PlaneRange all{0, grid_.cells.z};
  const Block block = block_for(all);
  return observe_cells(context, settings_.cadence, cells_of(block),
                       [=, this, clock = context.clock](Index step, const Rings& cells) {
                         if (step == 0 && last_step > 0) return;
                         write_frame(step, clock->time_at(step),
                                     [&](const SnapshotSeries::Sink& sink) {
                                       if (comm_->is_root()) emit(block, cells, all, sink);
                                     });
                       });
}

void View::write(Index step, Simulation& simulation) {
  const Block one = block_for({0, 1});
  const Index per_plane = std::ssize(one[0]) * std::ssize(one[1]) *
                          std::min(std::ssize(one[2]), Index{settings_.stride[2]});
  const auto planes =
      static_cast<int>(std::clamp<Index>(most_gathered_cells / per_plane, 1, grid_.cells.z));
  write_frame(step, simulation.time(), [&](const SnapshotSeries::Sink& sink) {
    for (int z = 0; z < grid_.cells.z; z += planes) {
      const PlaneRange part{z, std::min(z + planes, grid_.cells.z)};
      const Block block = block_for(part);
      simulation.read_cells(cells_of(block), [&](Index, const Rings& cells) {
        comm_->on_root([&] { emit(block, cells, part, sink); });
      });
    }
  });
}

}  // namespace spillway
