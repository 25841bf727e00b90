#include "sim/physics/thermal/conducting_bodies.hpp"

#include <numbers>

namespace spillway::thermal {
namespace {

// The links along the axes that a body cuts in a rank's planes: all, and those between two wet
// cells.
void count_cuts(const lbm::LinkWalls& walls, PlaneRange planes, std::span<Index> counts) {
  const Extent n = walls.lattice().cells;
  for (int z = planes.begin; z < planes.end; ++z) {
    for (const Cut& cut : walls.obstacles().cuts(z)) {
      const Cell step = lbm::step_of(cut.link), next{cut.x + step[0], cut.y + step[1], z + step[2]};
      if (std::ranges::count(step, 0) < 2 ||
          next != Cell{wrap(next[0], n.x), wrap(next[1], n.y), wrap(next[2], n.z)})
        continue;
      ++counts[2 * cut.body];
      counts[2 * cut.body + 1] += walls.is_wet(next) ? 1 : 0;
    }
  }
}

// A steady run gives a solid the least capacity that is stable.
double capacity_of(const Conductor& conductor, const ThermalDeck& deck, double time_step) {
  if (!deck.is_steady) return conductor.capacity;
  return time_step / (ThermalDeck::usual_cfl * deck.limit_for(conductor.conductivity));
}

// The share of a departure from its steady state that a body loses in a step: through its surface,
// across a layer that is taken to be the root of the grid's size thick, or within itself.
double slowest_rate(const Body& mesh, double cells, const Conductor& conductor,
                    const ThermalDeck& deck, double time_step) {
  const Grid& grid = deck.grid;
  double area = 0, length = 0;
  for (const Facet& facet : mesh.mesh.facets) area += shadow_cells(facet, grid);
  for (int a = 0; a < 3; ++a)
    length = std::max(length,
                      std::min<double>((mesh.bounds.high[a] - mesh.bounds.low[a]) / grid.spacing[a],
                                       grid.cells[a]));
  const double layer = std::sqrt(std::max({grid.cells.x, grid.cells.y, grid.cells.z}));
  const double per_step = time_step / capacity_of(conductor, deck, time_step) /
                          std::pow(std::ranges::max(grid.spacing), 2);
  return per_step * std::min(deck.material.conductivities.most *
                                 std::min(area / cells, 6 / std::cbrt(cells) + 1 / layer) / layer,
                             conductor.conductivity * std::pow(std::numbers::pi / (2 * length), 2));
}

}  // namespace

ConductingBodies::ConductingBodies(const ThermalDeck& deck, const lbm::LinkWalls& walls,
                                   double time_step, const Domain& domain) {
  const std::vector<Body>& bodies = walls.obstacles().bodies();
  std::vector<Index> cuts(2 * bodies.size());
  count_cuts(walls, domain.owned(), cuts);
  domain.comm().add_up(cuts);

  const Material& material = deck.material;
  const Point& spacing = deck.grid.spacing;
  double slowest = 0.25;
  solids.resize(bodies.size());
  for (int i = 0; i < std::ssize(bodies); ++i) {
    if (!deck.conditions.conductors[i]) continue;
    Conductor conductor = *deck.conditions.conductors[i];
    const auto cells = static_cast<double>(walls.obstacles().solid_cells()[i]);
    if (cells == 0 && conductor.power) {
      throw AgreedError(Exit::bad_input,
                        fmt::format("{}: body '{}' holds no cell's centre, so it cannot give off "
                                    "its power; use more cells, or give it a heat_flux",
                                    conductor.place, bodies[i].name));
    }
    if (10 * cuts[2 * i + 1] > cuts[2 * i]) {
      warnings.push_back(Fact::warning(
          fmt::format("body '{}' is thinner than a cell over {} % of its surface, where heat "
                      "crosses it but does not run along it; use more cells",
                      bodies[i].name, 100 * cuts[2 * i + 1] / cuts[2 * i])));
    }
    const double capacity = capacity_of(conductor, deck, time_step);
    const double per_power = time_step / (capacity * cells * spacing[0] * spacing[1] * spacing[2]);
    solids[i] = {static_cast<float>(material.conductivities.most / conductor.conductivity),
                 static_cast<float>(material.capacities.most / capacity)};
    if (conductor.power && conductor.power->is_timed()) {
      timed_powers.push_back({conductor.power->compiled(), per_power, i});
    } else if (conductor.power) {
      solids[i].heating = static_cast<float>(per_power * (*conductor.power)({}));
    }
    slowest = std::min(slowest,
                       slowest_rate(bodies[i], std::max(1.0, cells), conductor, deck, time_step));
  }
  // This damps the slowest mode critically.
  if (deck.hastens_solids()) momentum = std::pow(1 - std::sqrt(slowest), 2);
}

}  // namespace spillway::thermal
