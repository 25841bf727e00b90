#include "sim/physics/lbm/face_patches.hpp"

#include "sim/geometry/voxeliser.hpp"
#include "sim/physics/common/field_formula.hpp"

namespace spillway::lbm {
namespace {

// The two axes that lie in a face, in order.
std::array<int, 2> axes_in(int face) { return {face / 2 == 0 ? 1 : 0, face / 2 == 2 ? 1 : 2}; }

int layer_of(int face, Extent cells) { return face % 2 * (cells[face / 2] - 1); }

Condition read_opening(const Setting& table, FaceSettings& faces) {
  table.allow({"name", "face", "position", "type", "value", "temperature", "heat_flux"});
  const WordList types{"wall", "velocity", "flow_rate", "pressure", "outflow"};
  Condition opening{{types.at(table["type"].choice(types)), table, {}},
                    table.axes().face(table["face"].choice(
                        {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"})),
                    table["name"].label(),
                    true};
  if (table["value"]) opening.value = table["value"];
  faces.change_default(opening.face / 2, "wall");
  const FaceSetting& face = faces.at(opening.face / 2, opening.face % 2);
  if (face.is_periodic() || face.type == "slip") {
    throw table["face"].error("{} is a {} face, which can have no opening; make it a wall",
                              table.axes().face_name(opening.face), face.type);
  }
  return opening;
}

}  // namespace

void for_face_cells(Extent cells, PlaneRange planes, int face,
                    const std::function<void(const Cell&)>& visit) {
  std::array ranges{PlaneRange{0, cells.x}, PlaneRange{0, cells.y}, planes};
  const int layer = layer_of(face, cells);
  ranges.at(face / 2) = ranges.at(face / 2).within({layer, layer + 1});
  for (int z = ranges[2].begin; z < ranges[2].end; ++z) {
    for (int y = ranges[1].begin; y < ranges[1].end; ++y) {
      for (int x = ranges[0].begin; x < ranges[0].end; ++x) visit({x, y, z});
    }
  }
}

FacePatches::FacePatches(const Setting& openings, FaceSettings& faces, const Grid& grid,
                         const std::vector<Body>& bodies)
    : grid_(grid) {
  if (openings.items().size() > most_openings)
    throw openings.error("there are {}; the limit is {}", openings.items().size(), most_openings);
  for (const Setting& table : openings.items()) {
    Condition opening = read_opening(table, faces);
    if (std::ranges::count(conditions_, opening.name, &Condition::name) > 0)
      throw table["name"].error("another opening is called '{}' too; rename one", opening.name);
    conditions_.push_back(std::move(opening));
  }
  periodic_ = faces.periodic();
  for (int face = 5; face >= 0; --face) {
    conditions_.insert(conditions_.begin(),
                       {faces.at(face / 2, face % 2), face, grid.axes.face_name(face), false,
                        grid.cells.volume() / grid.cells[face / 2]});
  }

  const bool has_vessel = std::ranges::any_of(bodies, &Body::is_vessel);
  for (int face = 0; face < 6; ++face) {
    const Condition& own = conditions_[face];
    if (has_openings(face) || own.type == "flow_rate" || own.type == "pressure" ||
        (has_vessel && own.lets_through()))
      maps_.at(face).assign(own.cells, static_cast<std::int16_t>(face));
  }
  map_solids(bodies);
  for (int i = 6; i < std::ssize(conditions_); ++i) map_opening(i);
  for (int face = 0; face < 6; ++face) measure(face);
}

bool FacePatches::has(const std::string& type) const {
  return std::ranges::any_of(conditions_,
                             [&](const Condition& c) { return c.type == type && c.cells > 0; });
}

bool FacePatches::has_openings(int face) const {
  return std::ranges::count(conditions_, face, &Condition::face) > 1;
}

bool FacePatches::is_open(int face) const {
  return std::ranges::any_of(conditions_,
                             [&](const Condition& c) { return c.face == face && c.is_open(); });
}

Index FacePatches::place(int face, const Cell& cell) const {
  const auto [first, second] = axes_in(face);
  return Index{wrap(cell[second], grid_.cells[second])} * grid_.cells[first] + cell[first];
}

int FacePatches::index_at(int face, const Cell& cell) const {
  const Map& map = maps_.at(face);
  return map.empty() ? face : std::max<int>(map[place(face, cell)], face);
}

void FacePatches::for_neighbours(int face, const Cell& cell,
                                 const std::function<void(std::optional<Cell>)>& visit) const {
  for (const int axis : axes_in(face)) {
    for (const int side : {0, 1}) {
      Cell next = cell;
      next[axis] = wrap(cell[axis] + 2 * side - 1, grid_.cells[axis]);
      if (periodic_.at(axis) || next[axis] == cell[axis] + 2 * side - 1) {
        visit(next);
      } else if (conditions_[2 * axis + side].type != "slip") {
        visit({});
      }
    }
  }
}

void FacePatches::map_solids(const std::vector<Body>& bodies) {
  if (bodies.empty() || std::ranges::all_of(maps_, &Map::empty)) return;
  const Extent n = grid_.cells;
  const Voxeliser voxeliser(bodies, n, {0, n.z});
  for_rows(1, {0, n.z}, [&]() -> RowWorker {
    return [&](int, int z) {
      voxeliser.for_solid_runs(z, [&](const SolidRun& run) {
        for (int face = 0; face < 6; ++face) {
          const int layer = layer_of(face, n);
          PlaneRange along{run.begin, run.end};
          if (face / 2 == 0) along = along.within({layer, layer + 1});
          if (maps_.at(face).empty() || (face / 2 > 0 && Cell{0, run.y, z}[face / 2] != layer))
            continue;
          for (int x = along.begin; x < along.end; ++x)
            maps_.at(face)[place(face, {x, run.y, z})] = solid;
        }
      });
    };
  });
}

void FacePatches::map_opening(int condition) {
  const Condition& opening = conditions_[condition];
  const Setting position = opening.setting["position"];
  const Point point = position.vector();
  const int face = opening.face;
  Cell seed{};
  seed[face / 2] = layer_of(face, grid_.cells);
  for (const int axis : axes_in(face)) {
    const double cells = (point[axis] - grid_.origin[axis]) / grid_.spacing[axis];
    if (cells < -1e-6 || cells > grid_.cells[axis] + 1e-6) {
      throw position.error("{} = {} is outside the grid; keep it from {:.9g} to {:.9g}",
                           grid_.axes.name(axis), point[axis], grid_.origin[axis],
                           grid_.far_face(axis));
    }
    seed[axis] = std::clamp(static_cast<int>(cells), 0, grid_.cells[axis] - 1);
  }
  Map& map = maps_.at(face);
  const int found = map[place(face, seed)];
  if (found == solid) {
    throw position.error(
        "there is no fluid at ({}) on {}. Give a point in the opening, and let the vessel "
        "reach that face; plan --preview shows where it lies",
        grid_.axes.text(point), grid_.axes.face_name(face));
  }
  if (found != face) {
    throw position.error(
        "lies in the same patch of fluid as opening '{}'; move one, or part them by a wall that is "
        "at least a cell thick",
        conditions_[found].name);
  }
  map[place(face, seed)] = static_cast<std::int16_t>(condition);
  for (std::vector<Cell> front{seed}; !front.empty();) {
    const Cell cell = front.back();
    front.pop_back();
    for_neighbours(face, cell, [&](std::optional<Cell> next) {
      if (!next || map[place(face, *next)] != face) return;
      map[place(face, *next)] = static_cast<std::int16_t>(condition);
      front.push_back(*next);
    });
  }
}

void FacePatches::measure(int face) {
  const Map& map = maps_.at(face);
  if (map.empty()) return;
  std::vector<Index> rims(conditions_.size());
  conditions_[face].cells = 0;
  for_face_cells(grid_.cells, {0, grid_.cells.z}, face, [&](const Cell& cell) {
    const int own = map[place(face, cell)];
    if (own == solid) return;
    ++conditions_[own].cells;
    for_neighbours(face, cell, [&](std::optional<Cell> next) {
      rims[own] += !next || map[place(face, *next)] != own ? 1 : 0;
    });
  });
  for (std::size_t i = 0; i < rims.size(); ++i) {
    if (rims[i] == 0) continue;
    conditions_[i].hydraulic_diameter = 4 * grid_.spacing[0] *
                                        static_cast<double>(conditions_[i].cells) /
                                        static_cast<double>(rims[i]);
  }
}

void FacePatches::survey(int condition, int most,
                         const std::function<void(const Point&, double)>& visit) const {
  const int face = conditions_[condition].face;
  const auto [first, second] = axes_in(face);
  const Map& map = maps_.at(face);
  // A patch may be small, so a mapped face is searched whole and thinned by count.
  const auto along = [&](int axis) {
    return map.empty() ? std::min(grid_.cells[axis], most) : grid_.cells[axis];
  };
  const Index columns = along(first), rows = along(second), cells = conditions_[condition].cells;
  const Index stride = map.empty() ? 1 : cells / (Index{most} * most) | 1;
  const Index count = map.empty() ? columns * rows : divide_up(cells, stride);
  const double area = static_cast<double>(cells) / static_cast<double>(count) *
                      grid_.spacing.at(first) * grid_.spacing.at(second);
  const auto centre = [&](int axis, Index i) {
    return grid_.centre(
        axis, std::floor((static_cast<double>(i) + 0.5) * grid_.cells[axis] / along(axis)));
  };
  Point at{};
  at.at(face / 2) = face % 2 == 0 ? grid_.origin.at(face / 2) : grid_.far_face(face / 2);
  for (Index i = 0, seen = 0; i < rows * columns; ++i) {
    if (!map.empty() && (map[i] != condition || seen++ % stride != 0)) continue;
    at.at(first) = centre(first, i % columns);
    at.at(second) = centre(second, i / columns);
    visit(at, area);
  }
}

std::vector<Point> FacePatches::samples(int condition) const {
  std::vector<Point> points;
  survey(condition, 17, [&](const Point& at, double) { points.push_back(at); });
  return points;
}

}  // namespace spillway::lbm
