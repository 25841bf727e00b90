#include "sim/physics/common/boundary.hpp"

#include <algorithm>

namespace spillway {
namespace {

FaceSetting read_face(const Setting& setting, const WordList& types, const WordList& keys) {
  if (!setting.is_table()) return {types.at(setting.choice(types, 0)), setting, {}};
  setting.allow(keys);
  FaceSetting face{types.at(setting["type"].choice(types)), setting, {}};
  if (setting["value"]) face.value = setting["value"];
  return face;
}

}  // namespace

FaceSettings::FaceSettings(const Setting& table, const WordList& types, WordList own_keys) {
  own_keys.insert(own_keys.begin(), {"type", "value"});
  table.allow({"x", "y", "z", "x_min", "x_max", "y_min", "y_max", "z_min", "z_max"});
  for (int a = 0; a < 3; ++a) {
    const std::string axis{table.axes().name(a)};
    const Setting low = table[axis + "_min"], high = table[axis + "_max"];
    const FaceSetting both = read_face(table[axis], types, own_keys);
    if (low && high) table[axis].ignore();
    // Replacing a deck's faces with --set is no mistake.
    const bool is_replaced =
        !table[axis].is_override() && (low.is_override() || high.is_override());
    if (low && high && table[axis] && !is_replaced)
      table[axis].warn("has no effect, since {0}_min and {0}_max are both given; remove it", axis);
    const FaceSetting first = low ? read_face(low, types, own_keys) : both;
    const FaceSetting second = high ? read_face(high, types, own_keys) : both;
    if (first.is_periodic() != second.is_periodic()) {
      throw(low ? low : high)
          .error(
              "{0}_min is {1} and {0}_max is {2}, but one face cannot be periodic alone; set "
              "both, or {0} for the two at once",
              axis, first.type, second.type);
    }
    faces_.insert(faces_.end(), {first, second});
  }
}

void FaceSettings::change_default(int axis, const std::string& type) {
  if (!at(axis, 0).setting && !at(axis, 1).setting)
    faces_.at(2 * axis).type = faces_.at(2 * axis + 1).type = type;
}

std::array<bool, 3> FaceSettings::periodic() const {
  return {at(0, 0).is_periodic(), at(1, 0).is_periodic(), at(2, 0).is_periodic()};
}

bool FaceSettings::has(const std::string& type) const {
  return std::ranges::count(faces_, type, &FaceSetting::type) > 0;
}

std::string FaceSettings::describe() const {
  const auto name = [](const FaceSetting& face) {
    return face.type == "wall" && face.value ? "moving wall" : face.type;
  };
  std::string text;
  for (int named = 0; named < 3; ++named) {
    const int axis = faces_.front().setting.axes()(named);
    const std::string low = name(at(axis, 0)), high = name(at(axis, 1));
    text += fmt::format("{}{} {}", named > 0 ? "; " : "", "xyz"[named], low);
    if (high != low) text += " to " + high;
  }
  return text;
}

}  // namespace spillway
