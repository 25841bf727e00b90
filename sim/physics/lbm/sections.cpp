#include "sim/physics/lbm/sections.hpp"

#include <nlohmann/json.hpp>

#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/lbm/flow_estimates.hpp"

namespace spillway::lbm {
namespace {

// A section reads the two layers of cells that it lies between.
struct Section {
  std::string name, place;
  int axis = 0;
  Box box;           // Along the axis it has the two layers. The second may wrap round.
  double share = 0;  // Of the second layer. Within half a cell of a face it is outside 0 to 1.
  bool has_region = false;

  struct Sample {
    CellAddress cell;
    unsigned crossing;  // The open links that lead to the other layer.
    float area;         // Of fluid, in cells. It is 0 for a solid cell.
    int layer;
    Index slot;  // Among the cells that are gathered.
  };
  std::vector<Sample> samples;
};

Section read_section(const Setting& table, const Problem& problem) {
  table.allow({"name", "axis", "position", "region"});
  const Grid& grid = problem.grid;
  const int axis = grid.axes(table["axis"].choice({"x", "y", "z"})), n = grid.cells[axis];
  const double position = table["position"].number();
  const double at = (position - grid.centre(axis, 0)) / grid.spacing.at(axis);
  if (at < -0.5 - 1e-6 || at > n - 0.5 + 1e-6) {
    throw table["position"].error("{} is outside the grid; keep it from {:.9g} to {:.9g}", position,
                                  grid.origin.at(axis), grid.far_face(axis));
  }
  if (n == 1 && !problem.periodic.at(axis))
    throw table["axis"].error("the grid is one cell thick along it; a section needs two");
  Section section{.name = table["name"].label(),
                  .place = table.place(),
                  .axis = axis,
                  .box = read_region(table["region"], problem),
                  .has_region = static_cast<bool>(table["region"])};
  int below = static_cast<int>(std::floor(at));
  if (!problem.periodic.at(axis)) below = std::clamp(below, 0, n - 2);
  section.box.low.at(axis) = below;
  section.box.high.at(axis) = below + 2;
  section.share = at - below;
  return section;
}

// The area is the cell's, and what lies between its sides and the walls beside it.
Section::Sample sample_of(const LinkWalls& walls, const Cell& cell, int axis, int layer) {
  Section::Sample sample{{cell[2], cell[1] * walls.lattice().cells.x + cell[0]}, 0, 1, layer, 0};
  for (int link = 0; link < links; ++link) {
    const Cell step = step_of(link);
    const std::optional<Wall> wall = walls.at(cell, link);
    if (!wall && step[axis] == 1 - 2 * layer) sample.crossing |= 1U << link;
    if (!wall || wall->facet < 0 || step[axis] != 0 || std::ranges::count(step, 0) != 2) continue;
    const Point normal = walls.obstacles().bodies()[wall->body].normal(wall->facet);
    const double along = step[0] * normal[0] + step[1] * normal[1] + step[2] * normal[2];
    const double across = 1 - normal[axis] * normal[axis];
    if (across > 0)
      sample.area += static_cast<float>((wall->distance - 0.5) * along * along / across);
  }
  sample.area = std::max(sample.area, 1e-3F);
  return sample;
}

class Sections final : public Diagnostic {
 public:
  static constexpr Index most_cells = Index{1} << 26;

  Sections(const Setting& list, const Flow& flow, const Model& model)
      : flow_(&flow), pressure_(*model.quantity("pressure")) {
    if (const Quantity* found = model.quantity("temperature")) temperature_ = *found;
    for (const Setting& table : list.items()) {
      Section section = read_section(table, model.problem);
      if (std::ranges::count(sections_, section.name, &Section::name) > 0)
        throw table["name"].error("another section is called '{}' too; rename one", section.name);
      sections_.push_back(std::move(section));
    }
    if (most_samples() > most_cells)
      throw list.error("they cover {} cells; the limit is {}. Use fewer, or give them a region",
                       most_samples(), most_cells);
  }

  [[nodiscard]] Index most_samples() const {
    Index count = 0;
    for (const Section& section : sections_) count += section.box.extent().volume();
    return count;
  }

  void prepare(const LinkWalls& walls, const Domain& domain) {
    for (Section& section : sections_) {
      find_samples(section, walls, domain);
      for (const Section::Sample& sample : section.samples) cells_.push_back(sample.cell);
    }
    std::ranges::sort(cells_);
    cells_.erase(std::unique(cells_.begin(), cells_.end()), cells_.end());
    domain.comm().agree([&] {
      for (Section& section : sections_) {
        if (section.samples.empty())
          throw bad_input("{}: section '{}' cuts no fluid; check its position and region",
                          section.place, section.name);
        for (Section::Sample& sample : section.samples)
          sample.slot = std::ranges::lower_bound(cells_, sample.cell) - cells_.begin();
      }
    });
  }

  [[nodiscard]] WordList quantities() const {
    WordList names{"flow_rate", "area", "pressure"};
    if (temperature_) names.emplace_back("temperature");
    return names;
  }

  Monitor monitor(const BoxDeck& box) {
    Monitor table{.file = "sections.csv"};
    for (const Section& section : sections_) {
      for (const std::string& quantity : quantities())
        table.columns.push_back(section.name + "." + quantity);
    }
    table.observer = [this](const ObserverContext& context, OutputInterval interval,
                            const Monitor::WriteRow& write) {
      return observe_cells(context, interval, cells_,
                           [this, write](Index step, const CellRun& cells) {
                             measure(cells);
                             row_step_ = step;
                             write(step, row_);
                           });
    };
    table.scales = [this, &box](std::span<const double> row) { return scales_of(row, box); };
    return table;
  }

  Facts report(Index step, Json& results) const override {
    Facts lines;
    for (std::size_t i = 0; const Section& section : sections_) {
      if (row_step_ != step) break;
      Fact& line = lines.emplace_back(Fact{"section", section.name + ":"});
      for (const std::string& quantity : quantities()) {
        line.text +=
            fmt::format("{} {} {:.6g}", quantity == "flow_rate" ? "" : ",", quantity, row_[i]);
        results["sections"][section.name][quantity] = row_[i++];
      }
    }
    return lines;
  }

 private:
  static void find_samples(Section& section, const LinkWalls& walls, const Domain& domain) {
    const Extent size = section.box.extent(), n = walls.lattice().cells;
    section.samples.assign(size.volume(), {});
#pragma omp parallel for
    for (Index i = 0; i < size.volume(); ++i) {
      const Cell offset{static_cast<int>(i % size.x), static_cast<int>(i / size.x % size.y),
                        static_cast<int>(i / size.area())};
      Cell cell{};
      for (int a = 0; a < 3; ++a) cell[a] = wrap(section.box.low[a] + offset[a], n[a]);
      if (domain.owned().contains(cell[2]) && walls.is_wet(cell))
        section.samples[i] = sample_of(walls, cell, section.axis, offset[section.axis]);
    }
    domain.comm().merge(std::as_writable_bytes(std::span(section.samples)));
    std::erase_if(section.samples, [](const Section::Sample& sample) { return sample.area == 0; });
  }

  // Sums over one layer.
  struct Layer {
    double area = 0, pressure = 0, temperature = 0;
    double flow = 0, either_way = 0, carried = 0, carried_either_way = 0;

    // With little net flow, as in a closed box, that would be a ratio of two small numbers.
    [[nodiscard]] double mixed_temperature() const {
      if (std::abs(flow) > 0.1 * either_way) return carried / flow;
      return either_way > 0 ? carried_either_way / either_way : temperature / area;
    }
  };

  // The flow rate is the mass that the links carry across, so it is the one that the lattice
  // conserves.
  void measure(const CellRun& cells) {
    const std::vector<double> pressures = pressure_.values(cells);
    const std::vector<double> temperatures =
        temperature_ ? temperature_->values(cells) : std::vector<double>(cells_.size());
    const double cell_area = std::pow(flow_->units().spacing, 2);
    row_.clear();
    for (const Section& section : sections_) {
      std::array<Layer, 2> layers;
      double crossing = 0;
      flow_->with_plane(*cells.views, cells.z, cells.area, [&](const auto& plane) {
        for (const Section::Sample& sample : section.samples) {
          const auto sent = rebuild(plane.moments(sample.slot));
          for (int link = 0; link < links; ++link) {
            if ((sample.crossing >> link & 1) != 0)
              crossing += (1 - 2 * sample.layer) * double{sent.f[link]};
          }
          const auto own = plane.at(sample.slot);
          const double flow = (1.0 + own.rho) * own.velocity[section.axis],
                       heat = temperatures[sample.slot];
          Layer& layer = layers.at(sample.layer);
          layer.area += sample.area;
          layer.pressure += sample.area * pressures[sample.slot];
          layer.temperature += sample.area * heat;
          layer.flow += flow, layer.either_way += std::abs(flow);
          layer.carried += flow * heat, layer.carried_either_way += std::abs(flow) * heat;
        }
      });
      const Layer &low = layers[layers[0].area > 0 ? 0 : 1],
                  &high = layers[layers[1].area > 0 ? 1 : 0];
      const double inside = std::clamp(section.share, 0.0, 1.0);
      // Only through a part of a plane can the flow change from one layer to the next.
      if (section.has_region) crossing += (section.share - 0.5) * (layers[1].flow - layers[0].flow);
      row_.insert(row_.end(),
                  {crossing * cell_area * flow_->units().velocity(),
                   std::lerp(layers[0].area, layers[1].area, inside) * cell_area,
                   std::lerp(low.pressure / low.area, high.pressure / high.area, section.share)});
      if (temperature_)
        row_.push_back(std::lerp(low.mixed_temperature(), high.mixed_temperature(), inside));
    }
  }

  // Temperatures settle with the monitor's, whose range is the scale for both.
  [[nodiscard]] std::vector<double> scales_of(std::span<const double> row,
                                              const BoxDeck& box) const {
    const std::size_t width = quantities().size();
    const double slowest = least_watched_speed(box);
    double rate = 0, pressure = std::max(box.pressures.drop(),
                                         box.density * slowest * box.scales.reference_speed);
    for (std::size_t i = 0; i < row.size(); i += width) {
      rate = std::max({rate, std::abs(row[i]), slowest * row[i + 1]});
      pressure = std::max({pressure, std::abs(row[i + 2] - box.ambient.level),
                           box.density * std::pow(row[i] / row[i + 1], 2)});
    }
    std::vector<double> scales(row.size(), INFINITY);
    for (std::size_t i = 0; i < row.size(); i += width) scales[i] = rate, scales[i + 2] = pressure;
    return scales;
  }

  const Flow* flow_;
  Quantity pressure_;
  std::optional<Quantity> temperature_;
  std::vector<Section> sections_;
  std::vector<CellAddress> cells_;
  std::vector<double> row_;
  Index row_step_ = -1;
};

}  // namespace

void add_sections(const Setting& list, const Flow& flow, BoxGeometry& geometry, Model& model) {
  if (list.items().empty()) return;
  const auto sections = model.add<Sections>(list, flow, model);
  geometry.then([sections, &geometry](const Domain& domain) {
    sections->prepare(geometry.link_walls(), domain);
    return Facts{};
  });
  model.monitors.push_back(sections->monitor(geometry.box()));
  const FieldSet& fields = model.problem.fields;
  model.overhead.host_bytes +=
      sections->most_samples() * (80 + 3 * fields.cell_bytes(fields.persistent()));
}

}  // namespace spillway::lbm
