#include "sim/physics/lbm/modelled_walls.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace spillway::lbm {
namespace {

// A key that is absent is not read, so it stays out of the physics that a resume compares.
bool asks_for_model(const Setting& table, bool otherwise) {
  const Setting key = table["wall_model"];
  return key ? key.choice({"none", "log"}) == 1 : otherwise;
}

// The height of half a cell in wall units, at the end of a turbulent flat plate of that length. The
// friction is from Schlichting's fit.
double likely_y_plus(double length, const FlowScales& scales) {
  const double reynolds = std::max(scales.peak_speed * length / scales.viscosity, 1e4);
  const double friction = std::pow(2 * std::log10(reynolds) - 0.65, -2.3);
  return scales.spacing / 2 * scales.peak_speed * std::sqrt(friction / 2) / scales.viscosity;
}

double longest_side(const Point& low, const Point& high) {
  return std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
}

}  // namespace

ModelledWalls::ModelledWalls(const Deck& deck, const FaceSettings& faces)
    : axes_(deck.root().axes()) {
  const bool by_default = asks_for_model(deck["fluid"], false);
  for (int face = 0; face < 6; ++face) {
    const FaceSetting& setting = faces.at(face / 2, face % 2);
    const bool has_own = setting.setting.is_table() && setting.setting["wall_model"];
    if (has_own && setting.type != "wall") {
      throw setting.setting["wall_model"].error(
          "only a face of type \"wall\" can have this, and this one is \"{}\"; remove it",
          setting.type);
    }
    faces_.at(face) =
        setting.type == "wall" && (has_own ? asks_for_model(setting.setting, false) : by_default);
  }
  for (const Setting& body : deck["body"].items())
    bodies_.push_back(asks_for_model(body, by_default));
}

bool ModelledWalls::any() const { return std::ranges::count(faces_, true) > 0 || any_body(); }

bool ModelledWalls::any_body() const {
  return std::count(bodies_.begin(), bodies_.end(), true) > 0;
}

std::string ModelledWalls::describe(const std::vector<Body>& bodies) const {
  WordList names;
  for (int face = 0; face < 6; ++face) {
    if (faces_.at(face)) names.push_back(axes_.face_name(face));
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (has_body(i)) names.push_back(bodies[i].name);
  }
  return fmt::format("the log law on {}", fmt::join(names, ", "));
}

WordList ModelledWalls::warnings(const FaceSettings& faces, const std::vector<Body>& bodies,
                                 const Grid& grid, const FlowScales& scales) const {
  constexpr double start_of_log_layer = 30;
  WordList names;
  double highest = 0;
  const auto check = [&](const std::string& name, double length) {
    const double y_plus = likely_y_plus(length, scales);
    if (y_plus > start_of_log_layer) names.push_back(name), highest = std::max(highest, y_plus);
  };
  const double box =
      longest_side(grid.origin, {grid.far_face(0), grid.far_face(1), grid.far_face(2)});
  for (int face = 0; face < 6 && std::ranges::none_of(bodies, &Body::is_vessel); ++face) {
    if (faces.at(face / 2, face % 2).type == "wall" && !faces_.at(face))
      check(axes_.face_name(face), box);
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Bounds& bounds = bodies[i].bounds;
    if (!has_body(i))
      check(fmt::format("body '{}'", bodies[i].name), longest_side(bounds.low, bounds.high));
  }
  if (names.empty()) return {};
  return {fmt::format(
      "the boundary layer is not resolved on {}: the first cells lie at a y+ of about {:.0f}, so "
      "friction and separation will be wrong. Set fluid.wall_model = \"log\", or use more cells",
      fmt::join(names, ", "), highest)};
}

}  // namespace spillway::lbm
