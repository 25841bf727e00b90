#include "sim/physics/pde/tables.hpp"

namespace spillway::pde {
namespace {

// One probe's reading of one field.
struct Reading {
  struct Corner {
    Cell sample;  // It may lie beyond a face.
    CellAddress image;
    double weight;
  };

  int field;
  Input input;
  std::vector<Corner> corners;
};

Reading reading_at(const Point& position, int field, const Equations& equations) {
  const System& system = equations.system();
  const Grid& grid = system.grid;
  Reading reading{field, equations.facts().input(field, {}, system.lead(field))};
  const Bounds& bounds = reading.input.bounds;
  for (int corner = 0; corner < 8; ++corner) {
    Cell sample{};
    double weight = 1;
    for (int a = 0; a < 3; ++a) {
      const double cells = (position.at(a) - grid.origin.at(a)) / grid.spacing.at(a);
      const double at =
          std::clamp<double>(cells, 0, grid.cells[a]) - (bounds[a].is_staggered ? 0 : 0.5);
      sample.at(a) = static_cast<int>(std::floor(at)) + (corner >> a & 1);
      weight *= 1 - std::abs(at - sample.at(a));
    }
    const CellAddress image{bounds.z.image(sample[2]),
                            bounds.y.image(sample[1]) * grid.cells.x + bounds.x.image(sample[0])};
    if (weight > 0) reading.corners.push_back({sample, image, weight});
  }
  return reading;
}

double value_of(const Reading& reading, const Equations& equations, Index step,
                const CellRun& cells) {
  const std::byte* values =
      equations.ring_of(reading.field, *cells.views, cells.area).plane(cells.z);
  double sum = 0;
  for (const auto& [sample, image, weight] : reading.corners) {
    const Index slot = std::ranges::lower_bound(cells.gathered, image) - cells.gathered.begin();
    sum += weight * reading.input.mirror(equations.value_at(values, slot), sample[0], sample[1],
                                         sample[2], equations.scheme().time_after(step));
  }
  return sum;
}

}  // namespace

// A record holds the sums of each plane, for one field after another.
Monitor monitor_of_means(const Equations& equations, PhysicsId<PlainSum> physics) {
  const std::vector<int> fields = equations.system().fields_where(&Variable::is_stepped);
  const Extent n = equations.scheme().cells;
  Monitor monitor{"monitor.csv"};
  for (const int field : fields) monitor.columns.push_back(equations.system().fields[field].name);
  monitor.observer = [=, &equations](const ObserverContext& context, OutputInterval interval,
                                     const Monitor::WriteRow& write) {
    const auto fill = [=, &context, &equations](Index, const FieldViews& views, PlaneRange planes,
                                                PlainSum* record) {
      for (const int field : fields) {
        context.kernels[physics.index]->sum({{equations.ring_of(field, views, n.area())},
                                             planes,
                                             reinterpret_cast<std::byte*>(record + planes.begin),
                                             context.sum_scratch});
        record += n.z;
      }
    };
    const auto take = [=](Index step, std::span<const PlainSum> record) {
      std::vector<double> means;
      for (; !record.empty(); record = record.subspan(n.z))
        means.push_back(total_of(record.first(n.z)).value / static_cast<double>(n.volume()));
      write(step, means);
    };
    return std::make_unique<RecordObserver<PlainSum>>(interval, std::ssize(fields) * n.z, fill,
                                                      take);
  };
  return monitor;
}

Monitor monitor_of_probes(const Equations& equations, const std::vector<Probe>& probes) {
  Monitor monitor{.file = "probes.csv", .only_writes_rows = true};
  std::vector<Reading> readings;
  std::vector<CellAddress> cells;
  for (const Probe& probe : probes) {
    for (const int field : equations.system().fields_where(&Variable::is_stepped)) {
      monitor.columns.push_back(probe.name + "." + equations.system().fields[field].name);
      for (const auto& corner :
           readings
               .emplace_back(
                   reading_at(equations.system().grid.axes(probe.position), field, equations))
               .corners)
        cells.push_back(corner.image);
    }
  }
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  monitor.observer = [=, &equations](const ObserverContext& context, OutputInterval interval,
                                     const Monitor::WriteRow& write) {
    return observe_cells(
        context, interval, cells, [=, &equations](Index step, const CellRun& gathered) {
          std::vector<double> row(readings.size());
          std::ranges::transform(readings, row.begin(), [&](const Reading& reading) {
            return value_of(reading, equations, step, gathered);
          });
          write(step, row);
        });
  };
  return monitor;
}

}  // namespace spillway::pde
