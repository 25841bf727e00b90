// Faces at a given temperature.
//
// The kernels take every such face to be at zero: the cell beyond it is minus the cell inside. A
// face at V makes that cell 2 V warmer, and the heat which follows is injected after the step.
#pragma once

#include "kernels/heat/stencil.hpp"
#include "kernels/stencil/injection.hpp"
#include "sim/physics/common/boundary.hpp"
#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/heat/rounding.hpp"

namespace spillway::heat {

class FixedFaces {
 public:
  FixedFaces(const FaceSettings& faces, const Grid& grid, Precision precision);

  // The temperatures at some points of every fixed face.
  [[nodiscard]] Sample sample() const;

  // Of a fixed face, by twice its axis plus its side.
  [[nodiscard]] FieldFormula value_of(int face) const;

  // From here on, temperatures count from `reference`. Faces that are at it need no injections.
  void count_from(double reference);

  // Upper limits on the injections: in each plane, and on the two faces across z.
  [[nodiscard]] Index cells_per_plane() const;
  [[nodiscard]] Index end_cells() const;

  // `fourier` is k dt / h^2 along each axis.
  void add_injections(int z, std::span<const double, 3> fourier,
                      std::vector<stencil::Injection>& list) const;

  // Sets what the medium says of faces, from its Fourier numbers.
  void describe_to(Medium& medium) const;

 private:
  struct Face {
    int axis, side;
    FieldFormula value;
  };

  [[nodiscard]] Box cells_of(const Face& face) const;
  [[nodiscard]] Point point_on(const Face& face, Point inside) const;

  Grid grid_;
  std::vector<Face> faces_;
  double reference_ = 0;
};

}  // namespace spillway::heat
