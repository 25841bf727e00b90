#include "sim/physics/lbm/quiet_tunnel.hpp"

#include <algorithm>

namespace spillway::lbm {

QuietTunnel::QuietTunnel(const Setting& key, const Grid& grid, const FacePatches& patches,
                         const MovingFaces& moving)
    : cells_(grid.cells) {
  if (!key.flag(false)) return;
  int length = 0;
  for (int face = 0; face < 6; ++face) {
    if (!moving.is_crossed(face / 2, face % 2)) continue;
    inlets_.emplace_back(face / 2, face % 2);
    length = std::max(length, cells_[face / 2]);
  }
  if (inlets_.empty() || !patches.has_open()) {
    throw key.error(
        "needs a \"velocity\" face through which the fluid enters, and an \"outflow\" face; add "
        "them, or remove this key");
  }
  if (most_inlet_cells() > std::numeric_limits<int>::max())
    throw key.error("allows at most 2,147,483,647 cells at the inlets; use fewer, or remove it");

  const double round_trip = 2.0 * length / sound_speed;
  // An update ends a pass, so they are no closer than the longest pass.
  timing_ = {.ramp_steps = std::llround(round_trip), .period = std::max(length, 256)};
  // This rate damps the box's lowest mode critically: the root of k exp(1 + k) = 1 is 0.278.
  const double rate = 2 * 0.278 / round_trip;
  gain_ = static_cast<float>(std::min(rate * static_cast<double>(timing_.period), 0.5));
}

std::optional<int> QuietTunnel::inlet_beside(const Cell& cell) const {
  for (const auto& [axis, side] : inlets_) {
    if (cell.at(axis) == side * (cells_[axis] - 1)) return 2 * axis + side;
  }
  return {};
}

Index QuietTunnel::most_inlet_cells() const {
  Index count = 0;
  for (const auto& [axis, side] : inlets_) count += cells_.volume() / cells_[axis];
  return count;
}

std::vector<CellAddress> QuietTunnel::inlet_cells() const {
  std::vector<CellAddress> all;
  all.reserve(most_inlet_cells());
  for (const auto& [axis, side] : inlets_) {
    Box face = Box::whole(cells_);
    face.low.at(axis) = side * (cells_[axis] - 1);
    face.high.at(axis) = face.low.at(axis) + 1;
    for (int z = face.low[2]; z < face.high[2]; ++z) {
      for (int y = face.low[1]; y < face.high[1]; ++y) {
        for (int x = face.low[0]; x < face.high[0]; ++x) all.push_back({z, y * cells_.x + x});
      }
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace spillway::lbm
