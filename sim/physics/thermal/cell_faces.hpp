// What lies beyond each face of a cell, as far as heat is concerned.
#pragma once

#include <variant>

#include "sim/physics/lbm/link_walls.hpp"
#include "sim/physics/thermal/thermal_deck.hpp"

namespace spillway::thermal {

// Evaluating changes it, so each thread needs a copy. The obstacles must have been voxelised.
class CellFaces {
 public:
  static constexpr int no_body = -1;

  // `per_conductivity` turns a conductivity over a length squared into a conductance for a step.
  CellFaces(const ThermalDeck& deck, const lbm::LinkWalls& walls, double per_conductivity)
      : deck_(&deck),
        walls_(walls),
        per_conductivity_(per_conductivity),
        conductivity_(deck.material.conductivity),
        faces_(deck.conditions.faces),
        bodies_(deck.conditions.bodies) {}

  // The body of each cell of a row, which is in a stored plane or beside one.
  void find_owners(int y, int z, std::vector<int>& owners) const;

  // Sets the kinds of a row's cells, and appends their contacts.
  void describe(int y, int z, std::span<Kind> kinds, std::vector<Contact>& contacts);

 private:
  struct Plain {};
  struct Closed {};
  using Beyond = std::variant<Closed, Plain, Contact>;

  [[nodiscard]] bool is_inert(int owner) const {
    return owner != no_body && !deck_->conditions.conductors[owner];
  }
  [[nodiscard]] int owner_of(const Cell& cell) const {
    return walls_.is_wet(cell) ? no_body : walls_.obstacles().owner(cell);
  }
  [[nodiscard]] Cell neighbour(Cell cell, int face) const;
  [[nodiscard]] Point point(const Cell& cell, int face, double distance) const;
  double conductivity_of(const Cell& cell);

  Beyond beyond(const Cell& cell, int face);
  Beyond at_wall(HeatCondition& condition, const Cell& cell, int face, const lbm::Wall& wall);
  // From a cell in no body, through the surface of one that conducts.
  Beyond into_conductor(const Cell& cell, int face, const lbm::Wall& wall);

  const ThermalDeck* deck_;
  lbm::LinkWalls walls_;
  double per_conductivity_;
  FieldFormula conductivity_;
  std::vector<HeatCondition> faces_, bodies_;
  std::array<std::vector<int>, 5> owners_;  // Of the row, and of those across its faces 2 to 5.
};

}  // namespace spillway::thermal
