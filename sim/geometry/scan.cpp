#include "sim/geometry/scan.hpp"

namespace spillway {
namespace {

Box read_crop(const Setting& setting, Extent shape) {
  Box box = Box::whole(shape);
  if (!setting) return box;
  const char* form = "two corners in voxels, such as [[0, 0, 0], [64, 64, 64]]";
  const auto corners = setting.items(2, form);
  for (int axis = 0; axis < 3; ++axis) {
    box.low.at(axis) =
        static_cast<int>(corners[0].items(3, form)[axis].integer(0, shape[axis] - 1));
    box.high.at(axis) = static_cast<int>(
        corners[1].items(3, form)[axis].integer(box.low.at(axis) + 1, shape[axis]));
  }
  return box;
}

}  // namespace

Scan::Scan(const Setting& table, int axis, Lengths lengths)
    : file_(table["image"].input_path()),
      image_(open_image(table["image"], table)),
      crop_(read_crop(table["crop"], image_->shape())) {
  lay_grid(table["voxel_size"], lengths);
  const bool is_round = table["sample"].choice({"box", "cylinder"}, 0) == 1;
  outline_ = {grid_.cells, is_round ? std::optional(axis) : std::nullopt};
}

void Scan::lay_grid(const Setting& voxel_size, Lengths lengths) {
  const auto [sides, in_metres] = read_voxel_sides(voxel_size, *image_, lengths);
  in_metres_ = in_metres;
  const double side = std::ranges::min(sides);
  const Axes axes = grid_.axes = voxel_size.axes();
  std::array<Index, 3> n{};
  for (int a = 0; a < 3; ++a) {
    n[axes(a)] =
        std::llround(std::min(crop_.extent()[a] * (sides[a] / side), 2.0 * max_axis_cells));
    grid_.spacing[a] = side;
    grid_.origin[axes(a)] = crop_.low[a] * sides[a];
  }
  if (const std::string problem = extent_problem(n, axes); !problem.empty())
    throw voxel_size.error("the image cannot be resampled to cubes: {}", problem);
  grid_.cells = {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

Box Scan::voxels_of(const Box& swept) const {
  const Box cells = grid_.axes(swept);
  const auto voxel = [&](int a, Index cell) {
    return crop_.low[a] +
           static_cast<int>((2 * cell + 1) * crop_.extent()[a] / (2 * grid_.cells[grid_.axes(a)]));
  };
  Box box;
  for (int a = 0; a < 3; ++a)
    box.low[a] = voxel(a, cells.low[a]), box.high[a] = voxel(a, cells.high[a] - 1) + 1;
  return box;
}

void Scan::read(PlaneRange planes, const LineVisitor& visit) const {
  if (planes.empty()) return;
  const Axes axes = grid_.axes;
  read_in_users_axes(axes(Box{{0, 0, planes.begin}, {cells().x, cells().y, planes.end}}),
                     [&](Cell at, int axis, std::span<const double> values) {
                       return visit(axes(at), axes(axis), values);
                     });
}

void Scan::read_in_users_axes(const Box& wanted, const LineVisitor& visit) const {
  const Extent n = grid_.axes(cells()), voxels = crop_.extent();
  // The cells whose centres lie in a voxel.
  const auto cells_in = [&](int a, Index voxel) {
    const auto first = [&](Index v) {
      return static_cast<int>((2 * v * n[a] + voxels[a] - 1) / (2 * voxels[a]));
    };
    return PlaneRange{first(voxel), first(voxel + 1)}.within({wanted.low[a], wanted.high[a]});
  };
  std::vector<double> line;
  image_->read(voxels_of(grid_.axes(wanted)),
               [&](Cell at, int axis, std::span<const double> values) {
                 for (int a = 0; a < 3; ++a) at[a] -= crop_.low[a];
                 if (n == voxels) return visit(at, axis, values);
                 line.clear();
                 for (Index voxel = at[axis]; const double value : values)
                   line.insert(line.end(), cells_in(axis, voxel++).size(), value);
                 const int b = (axis + 1) % 3, c = (axis + 2) % 3;
                 const PlaneRange rows = cells_in(b, at[b]), columns = cells_in(c, at[c]);
                 at[axis] = cells_in(axis, at[axis]).begin;
                 for (at[b] = rows.begin; at[b] < rows.end; ++at[b]) {
                   for (at[c] = columns.begin; at[c] < columns.end; ++at[c]) {
                     if (!visit(at, axis, line)) return false;
                   }
                 }
                 return true;
               });
}

void Scan::read_sample(const LineVisitor& visit) const {
  read({0, cells().z}, [&](Cell at, int axis, std::span<const double> values) {
    values = outline_.clip(at, axis, values);
    return values.empty() || visit(at, axis, values);
  });
}

std::string Scan::name() const {
  if (outline_.cylinder_axis()) return file_.string() + " inside the cylinder";
  return file_.string() + (crop_.extent() == image_->shape() ? "" : " inside the crop");
}

}  // namespace spillway
