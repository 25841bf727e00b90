#include "sim/physics/lbm/box_geometry.hpp"

#include "io/base/quantities.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/geometry/preview.hpp"
#include "sim/physics/lbm/box_lattice.hpp"
#include "sim/physics/lbm/buoyancy.hpp"
#include "sim/physics/lbm/inlets.hpp"
#include "sim/physics/lbm/timed_values.hpp"

namespace spillway::lbm {

BoxGeometry::BoxGeometry(const Deck& deck)
    : box_(deck, deck.started_with() ? edition_of(*deck.started_with()) : Edition::current) {
  units = box_units(deck, box_);
  lattice = box_lattice(deck, box_, units);
  last_step_ = last_step_of(deck["run"], units.time_step);
}

Facts BoxGeometry::prepare(const Domain& domain) {
  const Stopwatch watch;
  box_.obstacles.voxelise(domain);
  box_.moving.calibrate(link_walls(), domain);
  timed_ = timed_values(box_, units);
  timed_.is_dithered = lattice.precision == Precision::fixed16 && box_.edition != Edition::first;
  Facts all = check_inlets(boundaries(), domain, last_step_);
  for (const auto& work : later_) std::ranges::move(work(domain), std::back_inserter(all));
  if (!has_bodies()) return all;
  if (box_.ambient.has_weight())
    steady_loads_ = buoyancy(box_.obstacles, box_.grid, box_.ambient, domain);
  all.push_back({"voxels", fmt::format("{} solid cells, found in {}",
                                       format_count(lattice.cells.volume() - wet_count()),
                                       format_duration(watch.seconds()))});
  for (std::size_t i = 0; i < box_.obstacles.bodies().size(); ++i) {
    if (box_.obstacles.is_wetted(i)) continue;
    all.push_back(Fact::warning(fmt::format(
        "body '{}' has no effect on the flow, since it lies inside another body or between the "
        "cells; check its scale and place, or use more cells",
        box_.obstacles.bodies()[i].name)));
  }
  return all;
}

std::optional<Picture> BoxGeometry::preview() const {
  return preview_of(box_.obstacles.bodies(), box_.grid);
}

Index BoxGeometry::wet_count() const {
  Index count = lattice.cells.volume();
  for (const Index solid : box_.obstacles.solid_cells()) count -= solid;
  return count;
}

}  // namespace spillway::lbm
