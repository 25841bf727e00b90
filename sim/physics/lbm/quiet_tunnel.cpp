#include "sim/physics/lbm/quiet_tunnel.hpp"

#include <fmt/ranges.h>

#include "sim/physics/lbm/lattice_setup.hpp"

namespace spillway::lbm {

QuietTunnel::QuietTunnel(const Setting& key, const Grid& grid, const FacePatches& patches,
                         const MovingFaces& moving)
    : axes_(grid.axes), cells_(grid.cells) {
  const bool is_on = key.flag(false);
  std::vector<int> outflows;
  for (int face = 0; face < 6; ++face) {
    const Condition& condition = patches.all()[face];
    if (!condition.setting.is_table() || !condition.setting["absorbing"]) continue;
    const Setting absorbing = condition.setting["absorbing"];
    if (!absorbing.flag(false)) continue;
    if (!is_on || condition.type != "outflow")
      throw absorbing.error(
          "needs fluid.quiet and a face of type \"outflow\"; set those, or remove it");
    outflows.push_back(face);
  }
  if (!is_on) return;
  int length = 0;
  for (int face = 0; face < 6; ++face) {
    if (!moving.is_crossed(face / 2, face % 2)) continue;
    faces_.push_back(face);
    length = std::max(length, cells_[face / 2]);
  }
  if (faces_.empty() || !patches.has_open()) {
    throw key.error(
        "needs a \"velocity\" face through which the fluid enters, and an \"outflow\" face; add "
        "them, or remove this key");
  }
  faces_.insert(faces_.end(), outflows.begin(), outflows.end());
  if (most_open_cells() > std::numeric_limits<int>::max())
    throw key.error(
        "allows at most 2,147,483,647 cells at inlets and outflows; use fewer, or remove it");

  const double round_trip = 2.0 * length / sound_speed;
  // With this pull, half of the energy of a wave twice as long as the tunnel leaves. A weaker one
  // would let out more, but would make the pressure ring as the flow starts.
  timing_ = {.ramp_steps = std::llround(round_trip),
             .period = feedback_period(cells_),
             .pull = static_cast<float>(std::min(12 / round_trip, 0.25))};
  // This rate damps the box's lowest mode critically: the root of k exp(1 + k) = 1 is 0.278.
  const double rate = 2 * 0.278 / round_trip;
  gain_ = static_cast<float>(std::min(rate * static_cast<double>(timing_.period), 0.5));
}

std::string QuietTunnel::describe() const {
  WordList names;
  for (const int face : faces_) names.push_back(axes_.face_name(face));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::optional<int> QuietTunnel::open_face_beside(const Cell& cell) const {
  for (const int face : faces_) {
    if (cell.at(face / 2) == face % 2 * (cells_[face / 2] - 1)) return face;
  }
  return {};
}

Index QuietTunnel::most_open_cells() const {
  Index count = 0;
  for (const int face : faces_) count += cells_.volume() / cells_[face / 2];
  return count;
}

std::vector<CellAddress> QuietTunnel::open_cells() const {
  std::vector<CellAddress> all;
  all.reserve(most_open_cells());
  for (const int face : faces_) {
    for_face_cells(cells_, {0, cells_.z}, face, [&](const Cell& cell) {
      all.push_back({cell[2], cell[1] * cells_.x + cell[0]});
    });
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace spillway::lbm
