// The shape of a solver's time step: all that the schedule knows of it.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/hdf5/hdf5.hpp"
#include "kernels/common/extent.hpp"

namespace spillway {

enum class FieldKind : std::uint8_t {
  state,     // Carries the solution from one step to the next.
  scratch,   // Needed only within a pass.
  constant,  // Never written: a mask, a wave speed.
};

struct RingSpec {
  std::string name;
  FieldKind holds = FieldKind::state;
  int fields = 1;
  hdf5::Type type = hdf5::Type::f32;
  bool optional = false;  // A checkpoint may lack it, and then it starts as zeros.
  // For each field, a byte that is repeated to make the state on which kernels are timed. Empty if
  // zeros will do.
  std::vector<std::uint8_t> trial_bytes;
  Index packed_bytes = 0;  // Of a plane, if the problem has a `Packing`.

  [[nodiscard]] Index cell_bytes() const { return Index{fields} * hdf5::size_of(type); }
  [[nodiscard]] Index plane_bytes(Index area) const {
    return packed_bytes > 0 ? packed_bytes : area * cell_bytes();
  }
};

// Rings by their index in the scheme.
struct LevelSpec {
  std::vector<int> reads_around;  // Within the radius.
  std::vector<int> reads_own;     // At the cell itself.
  std::vector<int> writes;        // Alike in number and sizes for all levels of a scheme.
};

struct Scheme {
  int radius = 1;
  std::vector<RingSpec> rings;
  std::vector<LevelSpec> levels;
  // Two rings that trade places after each step; the first holds state.
  std::optional<std::pair<int, int>> swap;

  // True if an odd number of steps leaves the state in a scratch ring, from which it is copied
  // back.
  [[nodiscard]] bool swaps_with_scratch() const {
    return swap && rings[swap->second].holds == FieldKind::scratch;
  }

  [[nodiscard]] int levels_in(int steps) const { return steps * static_cast<int>(levels.size()); }
  [[nodiscard]] int ghosts_for(int steps) const { return levels_in(steps) * radius; }

  // How many of the first planes that a level writes are read by later ones across a periodic end.
  [[nodiscard]] int seam_planes() const { return std::max(2, levels_in(1)) * radius; }

  [[nodiscard]] std::vector<int> rings_holding(FieldKind holds) const {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(rings); ++i) {
      if (rings[i].holds == holds) found.push_back(i);
    }
    return found;
  }

  // The state and the constants: the rings that have a home outside the window.
  [[nodiscard]] std::vector<int> kept_rings() const {
    std::vector<int> found = rings_holding(FieldKind::state);
    for (const int ring : rings_holding(FieldKind::constant)) found.push_back(ring);
    return found;
  }

  [[nodiscard]] Index cell_bytes(FieldKind holds) const {
    Index bytes = 0;
    for (const int ring : rings_holding(holds)) bytes += rings[ring].cell_bytes();
    return bytes;
  }
  [[nodiscard]] Index kept_cell_bytes() const {
    return cell_bytes(FieldKind::state) + cell_bytes(FieldKind::constant);
  }
};

}  // namespace spillway
