// The user's grid, inside the samples that its absorbing faces add.
#pragma once

#include "sim/model/model.hpp"
#include "sim/physics/common/boundary.hpp"
#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/wave/absorber.hpp"

namespace spillway::wave {

// The [grid] table, as cells centred on its samples.
Grid read_model_grid(const Setting& table);

class PaddedGrid {
 public:
  // `wavelength` is the longest peak wavelength, or 0 if there is no source.
  PaddedGrid(const Deck& deck, const Grid& model, double wavelength, bool has_density);

  // The same around a part of the model. Faces that cut the model absorb.
  [[nodiscard]] PaddedGrid cut_to(const Box& window) const;

  [[nodiscard]] const Grid& model() const { return model_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Box& inner() const { return inner_; }
  [[nodiscard]] const stencil::Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const Absorber& absorber() const { return absorber_; }
  [[nodiscard]] Facts facts() const;
  // "z free to absorbing (+16)"
  [[nodiscard]] std::string describe_faces(int axis) const;

  // Nothing varies along an axis of one sample, unless the deck gives it faces.
  [[nodiscard]] bool is_flat(int axis) const { return grid_.cells[axis] == 1; }

  // The pressure stays zero on the end samples of the padded grid.
  [[nodiscard]] bool is_held_at_zero(int axis, int i) const;

  [[nodiscard]] bool is_on_free_face(const Point& position) const;

  // The length of the shortest path from a point to a box. It may wrap round a periodic axis.
  [[nodiscard]] double distance(const Point& from, const Point& low, const Point& high) const;

  // Warns if the deck's sponge is too thin for `wavelength`, on a face that is within `range` of
  // `source`. Returns whether it did.
  [[nodiscard]] bool warn_of_echoes(const Setting& thickness, const Point& source,
                                    double wavelength, double range) const;

  // Fills the model's part of a padded row from the nearest row of the model, and returns it.
  std::span<double> fill_inner(FieldFormula& field, int y, int z, std::span<double> row) const;
  // Fills all of the row. The values on the model's faces go on through the absorber.
  void fill_row(FieldFormula& field, int y, int z, std::span<double> row) const;

  // The samples that interpolate at a fractional index, or at a position. Those beyond a face are
  // folded back in. They are consecutive, but may wrap round a periodic axis.
  [[nodiscard]] std::vector<Tap> taps(int axis, double at) const;
  [[nodiscard]] std::array<std::vector<Tap>, 3> taps(const Point& position) const;

  // Refuses a position outside the model.
  void require_inside(const Point& position, const std::function<std::string()>& place) const;

  [[nodiscard]] Medium medium(double highest_speed, double time_step) const;

 private:
  enum class Face : std::uint8_t { absorbing, free, periodic, flat };

  // Returns the size of the padded grid, which the caller must hold to the limits.
  std::array<Index, 3> lay_out();

  [[nodiscard]] int added(int axis, int side) const {
    return side == 0 ? inner_.low.at(axis) : grid_.cells[axis] - inner_.high.at(axis);
  }

  Grid whole_;  // The deck's fields are given on this, and `model_` is its part from `corner_` on.
  Cell corner_{};
  std::array<std::array<Face, 2>, 3> faces_{};
  Absorber absorber_;
  Grid model_, grid_;
  Box inner_;
  stencil::Bounds bounds_;
};

}  // namespace spillway::wave
