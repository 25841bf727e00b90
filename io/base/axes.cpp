#include "io/base/axes.hpp"

#include <fmt/format.h>

namespace spillway {

std::string Axes::face_name(int face) const {
  return fmt::format("{}_{}", name(face / 2), face % 2 == 0 ? "min" : "max");
}

std::string Axes::text(const Point& point, int digits) const {
  const auto [x, y, z] = (*this)(point);
  return fmt::format("{1:.{0}g}, {2:.{0}g}, {3:.{0}g}", digits, x, y, z);
}

std::string Axes::labelled(const Point& point) const {
  const auto [x, y, z] = (*this)(point);
  return fmt::format("x = {:.6g}, y = {:.6g}, z = {:.6g}", x, y, z);
}

}  // namespace spillway
