// The sums of temperature along the faces of the box, from which their heat flows follow.
#pragma once

#include "kernels/common/plane_sums.hpp"

namespace spillway::heat {

// A face is summed in lines, each of which lies in one plane. Across z those are its rows, and
// otherwise there is one for each plane. A temperature counts by its cell's share of the highest
// conductivity.
struct FaceLines {
  RingView temperatures, resistances;  // The second may be empty.
  Extent cells;
  bool fp64;
  int face;           // Twice the axis, plus the side.
  int first;          // The first line to sum.
  PlainSum* records;  // For all lines of the face.

  using Record = PlainSum;

  struct Line {
    const std::byte *temperatures, *resistances;
    Index start, stride;
    bool fp64;
    Index begin, end;
    PlainSum* result;

    SPILLWAY_HD PlainSum operator()(Index i) const {
      const auto at = [&](const std::byte* plane) {
        return fp64 ? reinterpret_cast<const double*>(plane)[start + i * stride]
                    : reinterpret_cast<const float*>(plane)[start + i * stride];
      };
      return {resistances == nullptr ? at(temperatures) : at(temperatures) / at(resistances)};
    }
  };

  [[nodiscard]] SPILLWAY_HD Line line(Index n) const {
    const int axis = face / 2, layer = face % 2 * (cells[axis] - 1),
              number = first + static_cast<int>(n);
    const int z = axis == 2 ? layer : number;
    return {temperatures.plane(z),
            resistances.data == nullptr ? nullptr : resistances.plane(z),
            axis == 0 ? layer : Index{axis == 1 ? layer : number} * cells.x,
            axis == 0 ? cells.x : 1,
            fp64,
            0,
            axis == 0 ? cells.y : cells.x,
            records + number};
  }
};

}  // namespace spillway::heat
