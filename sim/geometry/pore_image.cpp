#include "sim/geometry/pore_image.hpp"

#include <fmt/ranges.h>

#include <set>
#include <utility>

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
  image_->read(crop_, [&](Cell at, int axis, std::span<const double> values) {
    Index* count = &pores[at[2] - crop_.low[2]];
    if (axis == 2) {
      for (const double value : values) *count++ += is_pore(value) ? 1 : 0;
      return true;
    }
    *count += std::ranges::count_if(values, [&](double value) { return is_pore(value); });
    return *count <= enough;
  });
  return std::ranges::max(pores);
}

void PoreImage::read(PlaneRange planes, BitPlanes& pores) const {
  Box box = crop_;
  box.low[2] = crop_.low[2] + planes.begin;
  box.high[2] = crop_.low[2] + planes.end;
  image_->read(box, [&](Cell at, int axis, std::span<const double> values) {
    for (int a = 0; a < 3; ++a) at.at(a) -= crop_.low.at(a);
    for (const double value : values) {
      if (is_pore(value)) pores.set(at[0], at[1], at[2]);
      ++at[axis];
    }
    return true;
  });
}

}  // namespace spillway
