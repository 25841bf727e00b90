#include "sim/physics/heat/fixed_faces.hpp"

namespace spillway::heat {

FixedFaces::FixedFaces(const FaceSettings& faces, const Grid& grid, Precision precision)
    : grid_(grid) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const FaceSetting& setting = faces.at(axis, side);
      if (setting.type != "fixed") continue;
      if (!setting.value) {
        throw setting.setting.error("needs a temperature; write {{ type = \"fixed\", value = 0 }}");
      }
      Face face{axis, side, FieldFormula(*setting.value, grid, {})};
      face.value.refuse_above(precision.largest(), precision.or_fp64("use other units"));
      faces_.push_back(std::move(face));
    }
  }
}

Sample FixedFaces::sample() const {
  Sample sample;
  for (const Face& face : faces_) {
    FieldFormula value = face.value;
    sample_cells(grid_,
                 [&](const Point& at) { sample.values.push_back(value(point_on(face, at))); });
  }
  return sample;
}

FieldFormula FixedFaces::value_of(int face) const {
  const auto found =
      std::ranges::find(faces_, face, [](const Face& f) { return 2 * f.axis + f.side; });
  return found != faces_.end() ? found->value : FieldFormula(Expression(reference_));
}

void FixedFaces::count_from(double reference) {
  reference_ = reference;
  std::erase_if(
      faces_, [&](Face& face) { return face.value.is_constant() && face.value({}) == reference; });
}

Box FixedFaces::cells_of(const Face& face) const {
  Box box = Box::whole(grid_.cells);
  box.low.at(face.axis) = face.side * (grid_.cells[face.axis] - 1);
  box.high.at(face.axis) = box.low.at(face.axis) + 1;
  return box;
}

Point FixedFaces::point_on(const Face& face, Point inside) const {
  inside.at(face.axis) = face.side == 0 ? grid_.origin.at(face.axis) : grid_.far_face(face.axis);
  return inside;
}

Index FixedFaces::cells_per_plane() const {
  Index count = 0;
  for (const Face& face : faces_) count += face.axis == 2 ? 0 : cells_of(face).extent().area();
  return count;
}

Index FixedFaces::end_cells() const {
  return std::ranges::count(faces_, 2, &Face::axis) * grid_.cells.area();
}

void FixedFaces::describe_to(Medium& medium) const {
  for (const Face& face : faces_) {
    FieldFormula value = face.value;
    medium.has_even_faces = medium.has_even_faces && value.is_constant();
    if (!value.is_constant()) continue;
    medium.face_heat[face.axis][face.side] =
        2 * (value({}) - reference_) * medium.fourier[face.axis];
  }
}

void FixedFaces::add_injections(int z, std::span<const double, 3> fourier,
                                std::vector<stencil::Injection>& list) const {
  for (const Face& face : faces_) {
    const Box box = cells_of(face);
    if (z < box.low[2] || z >= box.high[2]) continue;
    FieldFormula value = face.value;
    const Index earlier = std::ssize(list);
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      for (int x = box.low[0]; x < box.high[0]; ++x) {
        const double temperature = value(point_on(face, grid_.centre(x, y, z))) - reference_;
        list.push_back({{z, y * grid_.cells.x + x}, 0, 2 * temperature * fourier[face.axis]});
      }
    }
    std::ranges::inplace_merge(list, list.begin() + earlier, {}, &stencil::Injection::cell);
  }
}

}  // namespace spillway::heat
