#include "sim/physics/heat/assembly.hpp"

#include "sim/geometry/preview.hpp"
#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/common/steady_state.hpp"
#include "sim/physics/common/time_step.hpp"
#include "sim/physics/heat/heat_deck.hpp"
#include "sim/physics/thermal/thermal_outputs.hpp"

namespace spillway::heat {
namespace {

class Assembly final : public Geometry {
 public:
  explicit Assembly(const Deck& deck)
      : grid(read_grid(deck["grid"])),
        faces(read_faces(deck)),
        obstacles(deck["body"], grid, {}),
        patches(deck["opening"], faces, grid, obstacles.bodies()),
        table(deck, grid, obstacles.bodies(), patches, false),
        lattice{.cells = grid.cells} {
    for (int axis = 0; axis < 3; ++axis) {
      // One cell is its own neighbour either way, and a wall needs no ghost planes.
      const bool wraps = faces.at(axis, 0).is_periodic() && grid.cells[axis] > 1;
      std::ranges::fill(lattice.faces[axis], wraps ? lbm::Face::periodic : lbm::Face::wall);
    }
  }

  Facts prepare(const Domain& domain) override {
    obstacles.voxelise(domain);
    Facts facts = heat->prepare(domain);
    for (std::size_t i = 0; const Body& body : obstacles.bodies()) {
      if (!obstacles.is_wetted(i) && obstacles.solid_cells()[i] == 0) {
        facts.push_back(
            Fact::warning(fmt::format("body '{}' has no effect, since it lies inside an earlier "
                                      "body or between the cells; list it first, or use more cells",
                                      body.name)));
      }
      ++i;
    }
    return facts;
  }

  [[nodiscard]] std::optional<Picture> preview() const override {
    return preview_of(obstacles.bodies(), grid);
  }

  Grid grid;
  FaceSettings faces;
  lbm::Obstacles obstacles;
  lbm::FacePatches patches;
  thermal::ThermalDeck table;
  lbm::Lattice lattice;  // Only its faces count.
  std::shared_ptr<thermal::Thermal> heat;
};

}  // namespace

void build_assembly(const Deck& deck, Model& model) {
  deck["initial"].allow({"temperature"});
  const auto parts = model.add<Assembly>(deck);
  Problem& problem = model.problem;
  problem.grid = parts->grid;
  for (int axis = 0; axis < 3; ++axis)
    problem.periodic.at(axis) = parts->lattice.faces[axis][0] == lbm::Face::periodic;
  const double limit = parts->table.stability_limit();
  problem.time_step = read_time_step(deck["run"], limit, "this grid and these materials")
                          .value_or(thermal::ThermalDeck::usual_cfl * limit);

  parts->heat = std::make_shared<thermal::Thermal>(
      parts->table, lbm::LinkWalls(parts->lattice, parts->obstacles, parts->patches),
      deck["run"]["precision"].choice({"fp32", "fp64"}, 0) == 1, problem);
  thermal::Thermal::add_to(model, parts->heat);
  parts->obstacles.add_overhead(model.overhead);
  model.add_facts({{"boundaries", parts->faces.describe()}});
  model.add_facts(body_facts(parts->obstacles.bodies()));
  add_thermal_outputs(model, *parts->heat);
  if (!parts->obstacles.bodies().empty())
    model.quantities.push_back(solid_of(parts->heat->fields().kinds, thermal::solid_bit));
  add_steady_state(deck, model, {}, parts->table.settles_at);
  model.add_warnings(mesh_warnings(parts->obstacles.bodies()));
}

}  // namespace spillway::heat
