#include "sim/physics/lbm/inlets.hpp"

#include <fmt/ranges.h>

#include <map>

#include "sim/physics/lbm/compression.hpp"
#include "sim/physics/lbm/fluid_regions.hpp"

namespace spillway::lbm {
namespace {

// Flows are summed in whole counts, so that the verdict does not depend on the number of ranks.
constexpr double counts_at_peak_speed = 0x1p30;
// Two profiles of one flow rate can differ by nearly this share on a coarse grid.
constexpr double most_imbalance = 0.1;

// What crosses the inlets of a region that has no outflow face.
struct Balance {
  Index region = 0, in = 0, out = 0;
  std::array<int, 4> place{6};  // The face, z, y and x of the first cell with a flow.

  void merge(const Balance& other) {
    in += other.in;
    out += other.out;
    place = std::min(place, other.place);
  }
};

// The speed at which the links through a face bring fluid into a cell.
double inflow_speed(const LinkWalls& walls, MovingFaces& faces, const Cell& cell, int face) {
  const int axis = face / 2, outward = face % 2 == 0 ? -1 : 1;
  double speed = 0;
  for (int link = 0; link < links; ++link) {
    if (step_of(link)[axis] != outward || walls.at(cell, link).value_or(Wall{}).is_body()) continue;
    speed -= 6 * link_weight(link) * outward * faces.velocity_met(walls, cell, link)[axis];
  }
  return speed;
}

std::vector<Balance> join_balances(const std::map<Index, Balance>& mine,
                                   const MpiCommunicator& comm) {
  const auto listed = [](const std::map<Index, Balance>& by_region) {
    std::vector<Balance> list;
    for (const auto& [region, balance] : by_region) list.emplace_back(balance).region = region;
    std::ranges::sort(list, {}, &Balance::place);
    return list;
  };
  std::map<Index, Balance> all;
  for (const auto& of_rank : comm.gather<Balance>(listed(mine))) {
    for (const Balance& balance : of_rank) all[balance.region].merge(balance);
  }
  return listed(all);
}

std::optional<Fact> judge(const Balance& balance, const Boundaries& of, Index steps) {
  const auto [face, z, y, x] = balance.place;
  const Setting& inlet = of.patches.at(face, {x, y, z}).setting;
  const double speed = of.faces.peak_speed() / counts_at_peak_speed;
  const double in = static_cast<double>(balance.in) * speed,
               out = static_cast<double>(balance.out) * speed, area = std::pow(of.units.spacing, 2);
  if (std::abs(in - out) > most_imbalance * std::max(in, out)) {
    throw inlet.error(
        "the fluid at ({}) has no path to an outflow face, and its inlets do not balance: a "
        "volume of {:.4g} enters and {:.4g} leaves per unit time. {}",
        of.grid.axes.text(of.grid.centre(x, y, z)), in * area, out * area,
        of.obstacles.bodies().empty()
            ? "Make one face \"outflow\""
            : "If a body seals it off, check the body's scale and place with plan --preview, or "
              "make the inlet's velocity 0 there; or else make one face \"outflow\"");
  }
  const double drift = std::abs(in - out) / of.units.velocity() * static_cast<double>(steps) /
                       static_cast<double>(of.grid.cells.volume());
  if (drift <= usual_compression) return {};
  return Fact::warning(fmt::format(
      "{}: the inlets do not balance on this grid: a volume of {:.4g} enters and {:.4g} leaves per "
      "unit time, which changes the density by {:.2g} % or more by the end. Make one face "
      "\"outflow\"",
      inlet.place(), in * area, out * area, 100 * drift));
}

}  // namespace

Facts check_inlets(const Boundaries& boundaries, const Domain& domain, Index steps) {
  std::vector<int> inlets;
  bool has_outflow = false;
  for (int face = 0; face < 6; ++face) {
    if (boundaries.faces.is_crossed(face / 2, face % 2)) inlets.push_back(face);
    has_outflow = has_outflow || boundaries.lattice.faces[face / 2][face % 2] == Face::outflow;
  }
  if (inlets.empty() || boundaries.faces.peak_speed() == 0 ||
      (has_outflow && boundaries.obstacles.bodies().empty()))
    return {};

  const MpiCommunicator& comm = domain.comm();
  const LinkWalls walls = boundaries.link_walls();
  FluidRegions regions(walls, domain);
  MovingFaces moving = boundaries.faces;
  std::map<Index, Balance> mine;
  std::array<Index, 6> is_open{};
  comm.agree([&] {
    for (const int face : inlets) {
      for_face_cells(boundaries.grid.cells, domain.owned(), face, [&](const Cell& cell) {
        if (!walls.is_wet(cell)) return;
        const auto [region, reaches_outflow] = regions.of(cell);
        if (reaches_outflow && is_open.at(face) != 0) return;
        const Index flow = std::llround(inflow_speed(walls, moving, cell, face) /
                                        moving.peak_speed() * counts_at_peak_speed);
        if (flow != 0) is_open.at(face) = 1;
        // The tail of a jet's profile is never quite zero.
        if (reaches_outflow || std::abs(static_cast<double>(flow)) < 1e-6 * counts_at_peak_speed)
          return;
        mine[region].merge({.in = std::max<Index>(flow, 0),
                            .out = std::max<Index>(-flow, 0),
                            .place = {face, cell[2], cell[1], cell[0]}});
      });
    }
  });
  comm.add_up(is_open);
  const std::vector<Balance> balances = join_balances(mine, comm);

  Facts warnings;
  comm.agree([&] {
    for (const Balance& balance : balances) {
      const std::optional<Fact> warning = judge(balance, boundaries, steps);
      if (warning && warnings.empty()) warnings.push_back(*warning);
    }
  });
  for (const int face : inlets) {
    if (is_open.at(face) != 0) continue;
    warnings.push_back(Fact::warning(
        fmt::format("{}: has no effect, since bodies cover this inlet; check their scale and place",
                    boundaries.patches.all()[face].setting.place())));
  }
  return warnings;
}

}  // namespace spillway::lbm
