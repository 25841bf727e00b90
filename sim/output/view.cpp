#include "sim/output/view.hpp"

#include <cstring>
#include <set>

#include "sim/output/worked_out_view.hpp"

namespace spillway {
namespace {

// A field of the gathered cells; empty if the model has none of that name.
struct Decoded {
  OutputField field;
  std::vector<std::byte> bytes;

  Decoded(const Model& model, const std::string& name, const CellRun& cells) {
    const Quantity* quantity = model.quantity(name);
    if (quantity == nullptr) return;
    field = quantity->field;
    bytes.resize(cells.end * field.cell_bytes());
    quantity->decode(cells, bytes.data());
  }

  [[nodiscard]] double real(Index i) const {
    return field.type == ValueType::f64 ? reinterpret_cast<const double*>(bytes.data())[i]
                                        : reinterpret_cast<const float*>(bytes.data())[i];
  }
};

// From g[i][j], the derivative of component i along axis j.
std::array<float, 3> derive(const OutputField& field, const std::array<Point, 3>& g, Axes axes) {
  const auto curl = [&](int i, int j) { return float(axes.handedness() * (g[i][j] - g[j][i])); };
  if (field.components == 3) return {curl(2, 1), curl(0, 2), curl(1, 0)};
  double q = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) q -= g[i][j] * g[j][i] / 2;
  }
  return {float(q)};
}

}  // namespace

View::View(const ViewSpec& spec, const Case& study, const std::filesystem::path& folder,
           Simulation& simulation)
    : spec_(spec),
      model_(study.model.get()),
      simulation_(simulation),
      comm_(simulation.domain().comm()),
      grid_(spec.grid_in(study.problem().grid)),
      series_(folder / spec.name, grid_, spec.fields, study.deck_text, comm_) {
  const PlaneRange all{0, grid_.cells.z};
  const Block block = block_for(all);
  needs_pause_ = std::ssize(block[0]) * std::ssize(block[1]) * std::ssize(block[2]) >
                     ViewSpec::most_gathered_cells ||
                 WorkedOutView::is_needed(*model_, spec);
  if (needs_pause_) return;
  const auto take = [=, this, last_step = study.settings.last_step](Index step,
                                                                    const CellRun& cells) {
    if (step == 0 && last_step > 0) return;
    write_frame(step, [&](const SnapshotSeries::Sink& sink) {
      if (comm_.is_root()) emit(block, cells, all, sink);
    });
  };
  simulation.recorder()
      .add(observe_cells(simulation.context(), spec.interval, cells_of(block), take))
      ->keep_to_root();
}

// At a face that is not periodic, the cell itself, which makes the difference one-sided.
int View::neighbour(int axis, int i, int side) const {
  const Problem& problem = model_->problem;
  const int n = problem.grid.cells[axis];
  return problem.periodic[axis] ? wrap(i + side, n) : std::clamp(i + side, 0, n - 1);
}

View::Block View::block_for(PlaneRange view_planes) const {
  Block block;
  for (int a = 0; a < 3; ++a) {
    const PlaneRange range = a == 2 ? view_planes : PlaneRange{0, grid_.cells[a]};
    std::set<int> indices;
    for (int i = range.begin; i < range.end; ++i) {
      const int at = spec_.box.low[a] + i * spec_.stride[a];
      indices.insert(at);
      if (spec_.needs_neighbours()) indices.insert({neighbour(a, at, -1), neighbour(a, at, 1)});
    }
    block[a].assign(indices.begin(), indices.end());
  }
  return block;
}

std::vector<CellAddress> View::cells_of(const Block& block) const {
  std::vector<CellAddress> cells;
  for (const int z : block[2]) {
    for (const int y : block[1]) {
      for (const int x : block[0]) cells.push_back({z, y * model_->problem.grid.cells.x + x});
    }
  }
  return cells;
}

void View::emit(const Block& block, const CellRun& cells, PlaneRange view_planes,
                const SnapshotSeries::Sink& sink) const {
  const Problem& problem = model_->problem;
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

  const Decoded solid(*model_, Quantity::solid, cells);
  const Index points = grid_.cells.area() * view_planes.size();
  for (std::size_t f = 0; f < spec_.fields.size(); ++f) {
    if (WorkedOutView::takes(*model_, spec_.fields[f])) continue;
    const bool derived = is_derived(spec_.fields[f]);
    const Decoded source(*model_, derived ? "velocity" : spec_.fields[f].name, cells);
    const Index bytes = spec_.fields[f].cell_bytes();
    std::vector<std::byte> out(points * bytes);
#pragma omp parallel for
    for (Index i = 0; i < points; ++i) {
      Cell at{int(i % grid_.cells.x), int(i / grid_.cells.x % grid_.cells.y),
              int(i / grid_.cells.area()) + view_planes.begin};
      for (int a = 0; a < 3; ++a) at[a] = spec_.box.low[a] + at[a] * spec_.stride[a];
      if (!derived) {
        if (!source.bytes.empty())
          std::memcpy(&out[i * bytes], &source.bytes[slot(at) * bytes], bytes);
      } else if (solid.bytes.empty() || solid.bytes[slot(at)] == std::byte{}) {
        std::memcpy(&out[i * bytes],
                    derive(spec_.fields[f], gradient(source, at), grid_.axes).data(), bytes);
      }
    }
    sink(f, view_planes, out.data());
  }
}

void View::write_frame(Index step,
                       const std::function<void(const SnapshotSeries::Sink&)>& produce) {
  series_.write(step, simulation_.clock().time_at(step), produce);
  last_written_ = step;
}

void View::write() {
  if (last_written_ == simulation_.step()) return;
  const Block one = block_for({0, 1});
  const Index per_plane = std::ssize(one[0]) * std::ssize(one[1]) *
                          std::min(std::ssize(one[2]), Index{spec_.stride[2]});
  const auto planes = static_cast<int>(
      std::clamp<Index>(ViewSpec::most_gathered_cells / per_plane, 1, grid_.cells.z));
  WorkedOutView worked_out(spec_, simulation_);
  write_frame(simulation_.step(), [&](const SnapshotSeries::Sink& sink) {
    for (int z = 0; z < grid_.cells.z; z += planes) {
      const PlaneRange part{z, std::min(z + planes, grid_.cells.z)};
      const Block block = block_for(part);
      simulation_.read_cells(cells_of(block), [&](Index, const CellRun& cells) {
        comm_.on_root([&] { emit(block, cells, part, sink); });
      });
    }
    worked_out.emit(sink);
  });
}

}  // namespace spillway
