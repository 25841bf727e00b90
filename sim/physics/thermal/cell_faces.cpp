#include "sim/physics/thermal/cell_faces.hpp"

namespace spillway::thermal {
namespace {

// The conductance between two cells acts on their old temperatures, so it must be bounded. A
// surface that is nearer to a centre than this counts as lying at this distance.
constexpr double least_joint = 0.25;

int sign_of(int face) { return face % 2 == 0 ? -1 : 1; }
int link_of(int face) { return lbm::axial_link(face / 2, sign_of(face)); }

}  // namespace

void CellFaces::find_owners(int y, int z, std::vector<int>& owners) const {
  owners.assign(deck_->grid.cells.x, no_body);
  const lbm::Obstacles& obstacles = walls_.obstacles();
  if (obstacles.bodies().empty() || !obstacles.wet().planes().contains(z)) return;
  for (const SolidRun& run : std::ranges::equal_range(obstacles.solid_runs(z), y, {}, &SolidRun::y))
    std::fill(owners.begin() + run.begin, owners.begin() + run.end, run.body);
}

void CellFaces::describe(int y, int z, std::span<Kind> kinds, std::vector<Contact>& contacts) {
  const Extent n = deck_->grid.cells;
  find_owners(y, z, owners_[0]);
  for (int face = 2; face < 6; ++face) {
    const Cell next = neighbour({0, y, z}, face);
    find_owners(next[1], next[2], owners_.at(face - 1));
  }
  const std::span<const Cut> cuts = walls_.obstacles().cuts(y, z);
  const std::vector<int>& own = owners_[0];
  for (int x = 0; x < n.x; ++x) {
    int kind = own[x] == no_body ? 0 : solid_bit;
    if (is_inert(own[x])) {
      kinds[x] = solid_bit | inert_bit;
      continue;
    }
    const Cell cell{x, y, z}, home{x, y, wrap(z, n.z)};
    const bool is_cut = std::ranges::binary_search(cuts, x, {}, &Cut::x);
    for (int face = 0; face < 6; ++face) {
      const bool is_last = home[face / 2] == face % 2 * (n[face / 2] - 1);
      const bool is_alike = !is_last && !is_cut &&
                            own[x] == (face < 2 ? own[x + sign_of(face)] : owners_.at(face - 1)[x]);
      Beyond found = is_alike ? Plain{} : beyond(cell, face);
      if (std::holds_alternative<Plain>(found)) kind |= 1 << face;
      if (Contact* contact = std::get_if<Contact>(&found)) {
        contact->z = z, contact->cell = y * n.x + x,
        contact->face = static_cast<std::uint8_t>(face);
        contacts.push_back(*contact);
      }
    }
    kinds[x] = static_cast<Kind>(kind);
  }
}

// Along z it keeps its number among the stored planes.
Cell CellFaces::neighbour(Cell cell, int face) const {
  const int axis = face / 2;
  cell[axis] += sign_of(face);
  if (axis < 2) cell[axis] = wrap(cell[axis], deck_->grid.cells[axis]);
  return cell;
}

Point CellFaces::point(const Cell& cell, int face, double distance) const {
  Point at{1.0 * cell[0], 1.0 * cell[1], 1.0 * wrap(cell[2], deck_->grid.cells.z)};
  at[face / 2] += sign_of(face) * distance;
  return deck_->grid.centre(at[0], at[1], at[2]);
}

double CellFaces::conductivity_of(const Cell& cell) {
  const int owner = owner_of(cell);
  return owner == no_body ? conductivity_(point(cell, 0, 0))
                          : deck_->conditions.conductors[owner]->conductivity;
}

CellFaces::Beyond CellFaces::beyond(const Cell& cell, int face) {
  const int owner = owner_of(cell), axis = face / 2;
  const bool leaves = walls_.leaves(cell, axis, sign_of(face));
  if (!leaves && deck_->grid.cells[axis] == 1) return Closed{};
  const std::optional<lbm::Wall> wall =
      owner == no_body ? walls_.at(cell, link_of(face)) : std::nullopt;
  if (wall && wall->is_body() && is_inert(wall->body))
    return at_wall(bodies_[wall->body], cell, face, *wall);
  if (leaves) {
    HeatCondition& condition = faces_[walls_.patches().index_at(face, cell)];
    const bool is_crossed = condition.touch == Touch::inlet || condition.touch == Touch::outlet;
    // What enters through a face does not touch a solid there.
    if (is_crossed && (owner != no_body || (wall && wall->is_body()))) return Closed{};
    return at_wall(condition, cell, face, {});
  }
  if (owner == no_body) return wall ? into_conductor(cell, face, *wall) : Plain{};

  const Cell next = neighbour(cell, face);
  const int other = owner_of(next);
  if (is_inert(other)) return at_wall(bodies_[other], cell, face, {});
  if (other != no_body) return Plain{};
  const lbm::Wall seen = walls_.at(next, link_of(face ^ 1)).value_or(lbm::Wall{.body = owner});
  // A sheet that does not conduct may lie between the two.
  Beyond joint = is_inert(seen.body) ? Closed{} : into_conductor(next, face ^ 1, seen);
  if (Contact* contact = std::get_if<Contact>(&joint))
    contact->other = next[1] * deck_->grid.cells.x + next[0];
  return joint;
}

CellFaces::Beyond CellFaces::at_wall(HeatCondition& condition, const Cell& cell, int face,
                                     const lbm::Wall& wall) {
  if (!condition.touch) return Closed{};
  Contact contact{.touch = *condition.touch,
                  .timed = static_cast<std::int16_t>(condition.timed),
                  .column = condition.column,
                  .distance = wall.distance};
  if (!condition.value) return contact;
  const double spacing = deck_->grid.spacing[face / 2];
  contact.value = (*condition.value)(point(cell, face, wall.distance));
  if (contact.touch == Touch::flux) {
    // A slanted wall is crossed by more faces than its area. Each takes the flux's component along
    // it.
    const double share =
        wall.facet < 0
            ? 1
            : std::abs(walls_.obstacles().bodies()[wall.body].normal(wall.facet)[face / 2]);
    contact.conductance = per_conductivity_ * share / spacing;
  } else {
    const double length = std::max(wall.distance, 1e-3F) * spacing;
    contact.value -= deck_->reference;
    contact.conductance =
        per_conductivity_ / spacing / (length / conductivity_of(cell) + condition.film_resistance);
  }
  return contact;
}

// Both cells get their conductance from this one sum of resistances in series.
CellFaces::Beyond CellFaces::into_conductor(const Cell& cell, int face, const lbm::Wall& wall) {
  const Cell next = neighbour(cell, face);
  const int other = owner_of(next);
  if (is_inert(other)) return at_wall(bodies_[other], cell, face, wall);
  const auto bounded = [](double distance) {
    return std::clamp(distance, least_joint, 1 - least_joint);
  };
  double resistance = 0;
  if (other != no_body) {
    resistance = bounded(wall.distance) / conductivity_of(cell) +
                 (1 - bounded(wall.distance)) / conductivity_of(next);
  } else {
    // The body is thinner than a cell here, so it has no cell of its own, and heat only crosses it.
    const std::optional<lbm::Wall> back = walls_.at(next, link_of(face ^ 1));
    if (!back || !back->is_body() || is_inert(back->body)) return Closed{};
    const double gaps = std::clamp(double{wall.distance} + back->distance, least_joint, 1.0);
    resistance =
        gaps / 2 * (1 / conductivity_of(cell) + 1 / conductivity_of(next)) +
        (1 - gaps) / deck_->conditions.conductors[std::min(wall.body, back->body)]->conductivity;
  }
  return Contact{
      .touch = Touch::joined,
      .other = next[1] * deck_->grid.cells.x + next[0],
      .conductance = per_conductivity_ / std::pow(deck_->grid.spacing[face / 2], 2) / resistance};
}

}  // namespace spillway::thermal
