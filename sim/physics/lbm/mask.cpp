#include "sim/physics/lbm/mask.hpp"

#include <utility>

#include "sim/physics/common/field_formula.hpp"

namespace spillway::lbm {

void write_mask(const Lattice& lattice, const BitPlanes* wet, const RingView& mask,
                PlaneRange planes) {
  const Extent n = lattice.cells;
  for_rows(n.y, planes, [&] {
    return [&](int y, int z) {
      MaskByte* row = mask.plane<MaskByte>(z) + Index{y} * n.x;
      const std::array rows{lattice.source(1, y - 1), lattice.source(1, y)};
      // The solid cells of one column of a patch, as its east column.
      const auto column = [&](int x) {
        const Source sx = lattice.source(0, x);
        int bits = 0;
        for (const int dy : {-1, 0}) {
          const Source& sy = rows[dy + 1];
          const bool solid =
              sx.solid || sy.solid || (wet != nullptr && !wet->get(sx.index, sy.index, z));
          bits |= solid ? patch_bit(1, dy) : 0;
        }
        return bits;
      };
      int west = column(-1), middle = column(0);
      for (int x = 0; x < n.x; ++x) {
        const int east = column(x + 1);
        row[x] = static_cast<MaskByte>(west >> 2 | middle >> 1 | east);
        west = std::exchange(middle, east);
      }
    };
  });
}

}  // namespace spillway::lbm
