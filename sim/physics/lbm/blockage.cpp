#include "sim/physics/lbm/blockage.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/geometry/frontal_area.hpp"

namespace spillway::lbm {
namespace {

class Blockage final : public Diagnostic {
 public:
  using Shares = std::vector<std::pair<std::string, double>>;  // By the body's name.

  explicit Blockage(Shares shares) : shares_(std::move(shares)) {}

  Facts report(Index /*step*/, Json& results) const override {
    for (const auto& [name, share] : shares_) results["bodies"][name]["blockage"] = share;
    return {};
  }

 private:
  Shares shares_;
};

}  // namespace

void add_blockage(const BoxDeck& box, Model& model) {
  constexpr double harmless = 0.05;
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.moving.is_crossed(axis, 0) || box.moving.is_crossed(axis, 1)) axes.push_back(axis);
  }
  if (axes.size() != 1 || std::ranges::any_of(box.obstacles.bodies(), &Body::is_vessel)) return;
  double section = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != axes[0]) section *= box.grid.cells[axis] * box.grid.spacing.at(axis);
  }
  Blockage::Shares shares;
  for (const Body& body : box.obstacles.bodies()) {
    const double share =
        shares.emplace_back(body.name, blocked_share(body, box.grid, axes[0])).second;
    if (share <= harmless || !body.reference_area) continue;
    // A drag that refers to the whole section is the loss coefficient of a duct.
    if (std::abs(*body.reference_area / section - 1) < 1e-3) continue;
    model.add_warnings({fmt::format(
        "body '{}' blocks {:.1f} % of the tunnel, so its coefficients are not those of open air; "
        "widen the box until the blockage is under {:.0f} %, or, for the loss coefficient of a "
        "duct, set reference_area to the whole section, {:.5g}",
        body.name, 100 * share, 100 * harmless, section)});
  }
  model.add<Blockage>(std::move(shares));
}

}  // namespace spillway::lbm
