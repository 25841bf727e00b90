#include "sim/physics/lbm/rock.hpp"

#include <fmt/ranges.h>

#include "io/base/quantities.hpp"
#include "kernels/lbm/pores.hpp"
#include "sim/geometry/connectivity.hpp"
#include "sim/geometry/round_core.hpp"
#include "sim/physics/lbm/lattice_setup.hpp"

namespace spillway::lbm {

Rock::Rock(const Setting& table, int axis)
    : axis_(axis), periodic_(table["periodic"].flag(false)), image_(table) {
  const Grid& grid = image_.grid();
  const double voxel = grid.spacing[0];
  units = {voxel, lattice_viscosity(exact_wall_tau) * voxel * voxel / water_viscosity,
           water_density};

  for (int axis = 0; axis < 3 && !periodic_; ++axis) {
    lattice.faces[axis][0] = lattice.faces[axis][1] = axis == axis_ ? Face::mirror : Face::wall;
  }
  lattice.cells = grid.cells;
  lattice.has_mask = true;
  lattice.near_solids = Box::whole(grid.cells);
  const Setting precision = table.root()["run"]["precision"];
  lattice.precision = precision.choice_of({"fp32", "fp64", "fixed16"}, Precision::fp32);
  if (lattice.precision == Precision::fixed16) {
    throw precision.error("creeping flow is too slow to register in 16 bits; use \"fp32\"");
  }
  // Even a channel as wide as the image then carries only 1e-4 cells per step. The state holds
  // departures from rest, so a weak force costs no digits.
  const double widest = std::max({grid.cells.x, grid.cells.y, grid.cells.z});
  Point force{};
  force.at(axis_) = std::exp2(std::floor(std::log2(1e-4 / (widest * widest))));  // Exact in FP32.
  set_fluid(lattice, exact_wall_tau, force, false);
  lattice.is_extrapolated = table["accelerate"].flag(true);
  choose_layout(table["layout"]);
}

// Packed planes are slower for each pore, and take more room than dense ones if few cells are
// solid.
void Rock::choose_layout(const Setting& setting) {
  enum class Layout : std::uint8_t { automatic, dense, packed };
  const Layout layout = setting.choice_of({"auto", "dense", "packed"}, Layout::automatic);
  if (layout == Layout::dense) return;
  const Index area = lattice.cells.area(),
              most = layout == Layout::packed ? std::min(area, most_pore_slots) : area / 2;
  const Index pores = image_.fullest_plane(most);
  if (pores <= most)
    lattice.pore_slots = static_cast<int>(round_up<Index>(std::max<Index>(pores, 1), chunk_slots));
}

Facts Rock::prepare(const Domain& domain) {
  const MpiCommunicator& comm = domain.comm();
  Index not_finite = 0;
  comm.agree([&] {
    pores_ = BitPlanes(lattice.cells, domain.stored());
    not_finite = image_.read(domain.owned(), pores_);
    for (int z = domain.owned().begin; z < domain.owned().end && lattice.pore_slots > 0; ++z) {
      if (pores_.count({z, z + 1}) > lattice.pore_slots)
        throw bad_input("{}: it changed while it was being read; run again",
                        image_.file().string());
    }
  });
  pore_count_ = comm.sum(pores_.count(domain.owned()));
  comm.agree([&] {
    if (periodic_ && pore_count_ == lattice.cells.volume()) {
      throw bad_input(
          "{}: every voxel is a pore, so a periodic sample has no finite permeability; "
          "check permeability.pore",
          image_.file().string());
    }
  });
  Facts facts = image_warnings(domain, comm.sum(not_finite));
  keep_connected_pores(pores_, domain, axis_, periodic_);
  connected_count_ = comm.sum(pores_.count(domain.owned()));
  facts.push_back({"porosity", fmt::format("{:.6f}, of which {:.6f} is connected",
                                           share(pore_count_), share(connected_count_))});
  return facts;
}

// Collective.
Facts Rock::image_warnings(const Domain& domain, Index not_finite) const {
  Facts warnings;
  if (not_finite > 0) {
    warnings.push_back(Fact::warning(fmt::format(
        "{}: {} voxels are NaN or infinite, and count as solid. Give each the value of a pore or "
        "of a grain, or crop them away",
        image_.file().string(), format_count(not_finite))));
  }
  if (const auto core = find_round_core(pores_, domain)) {
    const Box crop = image_.voxels_of(core->inside);
    warnings.push_back(Fact::warning(
        fmt::format("{}: this looks like a round core along {}, and the empty corners outside "
                    "it, {:.0f} % of "
                    "the image, count as pore. The porosity and the permeability are then not "
                    "the rock's. Set "
                    "permeability.crop = [[{}], [{}]], or mark the outside as solid",
                    image_.file().string(), "xyz"[core->axis], 100 * core->outside,
                    fmt::join(crop.low, ", "), fmt::join(crop.high, ", "))));
  }
  return warnings;
}

}  // namespace spillway::lbm
