#include "io/input/voxel_size.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/base/words.hpp"

namespace spillway {

std::string VoxelSize::text() const {
  WordList words;
  for (const double side : sides) {
    if (side > 0) words.push_back(fmt::format("{:.6g}", side));
  }
  return fmt::format("{}{}", fmt::join(words, " x "), in_metres ? " m" : "");
}

bool VoxelSize::fits(const Point& other) const {
  double scale = in_metres ? 1 : 0;
  for (int a = 0; a < 3; ++a) {
    if (sides[a] == 0 || other[a] == 0) continue;
    if (scale == 0) scale = other[a] / sides[a];
    if (!is_same_length(scale * sides[a], other[a])) return false;
  }
  return true;
}

double metres_in(std::string_view unit) {
  // ImageJ writes the micro sign as an escape, or in Latin-1.
  static const std::map<double, WordList> names{
      {1e-10, {"Å", "\\u00c5", "angstrom"}},
      {1e-9, {"nm", "nanometer", "nanometre"}},
      {1e-6, {"um", "µm", "μm", "\xB5m", "\\u00b5m", "micron", "micrometer", "micrometre"}},
      {1e-3, {"mm", "millimeter", "millimetre"}},
      {1e-2, {"cm", "centimeter", "centimetre"}},
      {1, {"m", "meter", "metre"}},
      {1e3, {"km"}}};
  std::string word = lower_case(unit);
  if (word.size() > 2 && word.ends_with('s')) word.pop_back();
  for (const auto& [metres, words] : names) {
    if (std::ranges::count(words, word) > 0) return metres;
  }
  return 0;
}

}  // namespace spillway
