#include "sim/geometry/pore_image.hpp"

#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "sim/geometry/voxel_sides.hpp"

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

PoreImage::PoreImage(const Setting& table)
    : file_(table["image"].input_path()),
      image_(open_image(table["image"], table)),
      crop_(read_crop(table["crop"], image_->shape())) {
  const Setting pore = table["pore"];
  if (pore.is_list()) {
    const auto range = pore.items(2, "one value, or a range [low, high]");
    lowest_ = range[0].number();
    highest_ = range[1].number();
    if (lowest_ > highest_) throw pore.error("the range runs backwards; write [low, high]");
  } else {
    lowest_ = highest_ = pore.number();
  }
  // 0.1 must match the float nearest to it. Without `volatile`, GCC 12 vectorises the rounding
  // away.
  for (double* limit : {&lowest_, &highest_}) {
    const volatile auto rounded = static_cast<float>(*limit);
    if (image_->element().name() == "float32") *limit = rounded;
  }
  require_a_pore(pore);
  lay_grid(table["voxel_size"]);
}

void PoreImage::lay_grid(const Setting& voxel_size) {
  const Point sides = read_voxel_sides(voxel_size, *image_);
  const double side = std::ranges::min(sides);
  std::array<Index, 3> n{};
  for (int a = 0; a < 3; ++a) {
    n[a] = std::llround(std::min(crop_.extent()[a] * (sides[a] / side), 2.0 * max_axis_cells));
    grid_.spacing[a] = side;
    grid_.origin[a] = crop_.low[a] * sides[a];
  }
  if (const std::string problem = extent_problem(n); !problem.empty())
    throw voxel_size.error("the image cannot be resampled to cubes: {}", problem);
  grid_.cells = {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

Box PoreImage::voxels_of(const Box& cells) const {
  const auto voxel = [&](int a, Index cell) {
    return crop_.low[a] +
           static_cast<int>((2 * cell + 1) * crop_.extent()[a] / (2 * grid_.cells[a]));
  };
  Box box;
  for (int a = 0; a < 3; ++a)
    box.low[a] = voxel(a, cells.low[a]), box.high[a] = voxel(a, cells.high[a] - 1) + 1;
  return box;
}

void PoreImage::read_cells(PlaneRange planes, const LineVisitor& visit) const {
  if (planes.empty()) return;
  const Extent n = cells(), voxels = crop_.extent();
  const Box wanted{{0, 0, planes.begin}, {n.x, n.y, planes.end}};
  // The cells whose centres lie in a voxel.
  const auto cells_in = [&](int a, Index voxel) {
    const auto first = [&](Index v) {
      return static_cast<int>((2 * v * n[a] + voxels[a] - 1) / (2 * voxels[a]));
    };
    return PlaneRange{first(voxel), first(voxel + 1)}.within({wanted.low[a], wanted.high[a]});
  };
  std::vector<double> line;
  image_->read(voxels_of(wanted), [&](Cell at, int axis, std::span<const double> values) {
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

void PoreImage::require_a_pore(const Setting& pore) const {
  constexpr std::size_t most_listed = 8;
  std::set<double> seen;
  double least = INFINITY, most = -INFINITY;
  bool found = false;
  image_->read(crop_, [&](Cell, int, std::span<const double> values) {
    double last = NAN;
    for (const double value : values) {
      if (value == std::exchange(last, value) || std::isnan(value)) continue;
      found = found || is_pore(value);
      least = std::min(least, value), most = std::max(most, value);
      if (seen.size() <= most_listed) seen.insert(value);
    }
    return !found;
  });
  if (found) return;
  throw pore.error("no voxel of {}{} has this value; its values {}. Give the one that marks pores",
                   file_.string(), crop_.extent() == image_->shape() ? "" : " inside the crop",
                   seen.size() > most_listed ? fmt::format("run from {} to {}", least, most)
                                             : fmt::format("are {}", fmt::join(seen, ", ")));
}

Index PoreImage::fullest_plane(Index enough) const {
  std::vector<Index> pores(cells().z);
  read_cells({0, cells().z}, [&](Cell at, int axis, std::span<const double> values) {
    Index* count = &pores[at[2]];
    if (axis == 2) {
      for (const double value : values) *count++ += is_pore(value) ? 1 : 0;
      return true;
    }
    *count += std::ranges::count_if(values, [&](double value) { return is_pore(value); });
    return *count <= enough;
  });
  return std::ranges::max(pores);
}

Index PoreImage::read(PlaneRange planes, BitPlanes& pores) const {
  const bool has_floats = image_->element().kind == 'f';
  Index not_finite = 0;
  read_cells(planes, [&](Cell at, int axis, std::span<const double> values) {
    for (const double value : values) {
      if (is_pore(value)) pores.set(at[0], at[1], at[2]);
      ++at[axis];
    }
    if (has_floats)
      not_finite +=
          std::ranges::count_if(values, [](double value) { return !std::isfinite(value); });
    return true;
  });
  return not_finite;
}

}  // namespace spillway
