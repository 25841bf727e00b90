// Chooses the axis along which a grid is swept and split between ranks.
#include "sim/geometry/scan.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {
namespace {

// Nothing if the deck is at fault, which its solver will say in better words.
std::optional<std::array<Index, 3>> cells_of(const Deck& deck) {
  try {
    std::array<Index, 3> n{};
    for (const Setting& table : {deck["permeability"], deck["conduction"]}) {
      if (!table) continue;
      const Extent cells = Scan(table, 2, Lengths::optional).cells();
      return std::array<Index, 3>{cells.x, cells.y, cells.z};
    }
    for (int a = 0; a < 3; ++a)
      n.at(a) = deck["grid"]["cells"].items(3, "")[a].integer(1, max_axis_cells);
    return n;
  } catch (const Error& error) {
    if (error.code() != Exit::bad_input) throw;
    return {};
  }
}

// A window holds about a hundred planes, so the best axis is a long one. Another axis changes the
// rounding and scatters the reads and writes of files, x the most, so it must be clearly better.
int best_axis(const std::array<Index, 3>& cells) {
  constexpr Index small_grid = Index{1} << 18, large_plane = Index{1} << 22;
  const auto [x, y, z] = cells;
  const Index area = x * y;
  // A 2-D grid would have planes of one row, on which GPU kernels are slow.
  if (area <= max_plane_cells && (z < 4 || area * z < small_grid)) return 2;
  const int axis = x > 4 * y ? 0 : 1;
  const Index length = axis == 0 ? x / 4 : y;
  return length >= (area > large_plane ? 2 : 8) * z ? axis : 2;
}

}  // namespace

Axes read_sweep_axis(const Deck& deck) {
  constexpr int automatic = 3;
  const Setting key = deck["grid"]["sweep_axis"];
  const int asked = key.choice({"x", "y", "z", "auto"}, automatic);
  if (const auto& saved = deck.started_with()) {
    const auto found = saved->find(key.key());
    const std::string kept = found != saved->end() ? found->second.text : "z";
    const int axis = kept == "x" ? 0 : (kept == "y" ? 1 : 2);
    if (asked != automatic && asked != axis)
      key.warn("has no effect, since the run began along {}, and must go on so", kept);
    return Axes(axis);
  }
  if (asked != automatic) return Axes(asked);
  const auto cells = cells_of(deck.with({}));
  return Axes(cells ? best_axis(*cells) : 2);
}

}  // namespace spillway
