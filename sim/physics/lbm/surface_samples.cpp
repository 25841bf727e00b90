#include "sim/physics/lbm/surface_samples.hpp"

#include <algorithm>

#include "sim/geometry/vectors.hpp"
#include "sim/physics/lbm/link_walls.hpp"

namespace spillway::lbm {
namespace {

// The columns of a piece's sums. Those from `density` on repeat for each state.
enum Column : std::uint8_t { weight, shear_weight, height, density, velocity };
constexpr int columns_of_state = 4;

// Lattice values are below 1, so no sum overflows.
constexpr double counts_per_weight = 0x1p24, counts_per_value = 0x1p32;

Point as_point(const Cell& cell) { return {1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]}; }
int floor_of(double at) { return static_cast<int>(std::floor(at)); }

}  // namespace

// What one link adds to a piece. It has two cells: its own, and the one behind that.
struct SurfaceSamples::Share {
  double weight = 0, shear_weight = 0, height = 0;
  double of_own = 0, of_behind = 0;  // The factors on their velocities.
};

SurfaceSamples::SurfaceSamples(const BoxGeometry& geometry, std::span<const SurfacePiece> pieces,
                               std::vector<State> states, const MpiCommunicator& comm,
                               const StateReader& read)
    : geometry_(&geometry), pieces_(pieces), states_(std::move(states)) {
  comm.agree([&] {
    sums_.resize(pieces.size() * columns());
    for (Index i = 0; i < std::ssize(pieces); ++i) {
      if (!pieces[i].is_buried) by_plane_.push_back(i);
    }
    std::ranges::sort(by_plane_, {}, [&](Index i) { return pieces[i].centre[2]; });
  });
  read([&](const FieldViews& views, PlaneRange planes) {
    for (int z = planes.begin; z < planes.end; ++z) add_plane(views, z);
  });
  comm.add_up(sums_);
}

Index SurfaceSamples::columns() const { return density + columns_of_state * std::ssize(states_); }

// Along z it keeps its number among the stored planes.
std::optional<Cell> SurfaceSamples::cell_behind(const Cut& cut, int z) const {
  const Obstacles& obstacles = geometry_->box().obstacles;
  const LinkWalls walls = geometry_->link_walls();
  const Cell own{cut.x, cut.y, z}, step = step_of(opposite(cut.link));
  Cell behind{};
  for (int a = 0; a < 3; ++a) {
    if (walls.leaves(own, a, step[a])) return {};
    behind[a] = geometry_->lattice.source(a, own[a] + step[a]).index;
  }
  const bool is_cut_off =
      std::ranges::count(obstacles.cuts(cut.x, cut.y, z), opposite(cut.link), &Cut::link) > 0;
  return is_cut_off || !walls.is_wet(behind) ? std::nullopt : std::optional(behind);
}

SurfaceSamples::Share SurfaceSamples::share_of(const SurfacePiece& piece, const Cut& cut,
                                               int z) const {
  using namespace vectors;
  const Body& body = geometry_->box().obstacles.bodies()[piece.body];
  const Point link = as_point(step_of(cut.link));
  const Point cell = as_point({cut.x, cut.y, wrap(z, geometry_->lattice.cells.z)});
  const double q = cut.distance, rise = std::max(std::abs(dot(body.normal(cut.facet), link)), 0.01);
  // A link counts little if it ends far from the piece, and hardly at all if it ends off its plane:
  // round an edge, or on the back of a thin plate.
  const Point miss = minus(plus(cell, q, link), piece.centre);
  const double off_plane = std::pow(10 * dot(miss, body.normal(piece.facet)), 2);
  const double size =
      link_weight(cut.link) * rise * rise / (0.5 + dot(miss, miss)) / (1 + off_plane * off_plane);

  Share share{.weight = std::ceil(size * counts_per_weight)};
  const bool is_modelled = geometry_->box().modelled.has_body(piece.body);
  if (!cell_behind(cut, z)) {
    // One cell gives only a rough value, which counts where there is no other.
    share.shear_weight = std::ceil(share.weight / 1024);
    share.height = std::max(q, 0.2) * rise;
    share.of_own = is_modelled ? 1 : 1 / share.height;
    return share;
  }
  share.shear_weight = share.weight;
  share.height = (q + 1) * rise;
  if (is_modelled) {
    share.of_behind = 1;
    return share;
  }
  // The slope at the wall of the parabola through both cells. A cell that lies almost on the wall
  // would add only noise, so the slope then tends to that of the line through the other.
  const double trust = std::min(q / 0.2, 1.0);
  share.of_own = (q + 1) / std::max(q, 0.2) / rise;
  share.of_behind = (1 - trust * (q + 1)) / share.height;
  return share;
}

// A piece reads the links of the eight cells around its centre.
void SurfaceSamples::add_plane(const FieldViews& views, int z) {
  const Obstacles& obstacles = geometry_->box().obstacles;
  for (int cut_z = z - 1; cut_z <= z + 1; ++cut_z) {
    if (obstacles.cuts(cut_z).empty()) continue;
    const int home = wrap(cut_z, geometry_->lattice.cells.z);
    const auto first_from = [&](double at) {
      return std::ranges::lower_bound(by_plane_, at, {},
                                      [&](Index i) { return pieces_[i].centre[2]; });
    };
    const std::span<const Index> near(first_from(home - 1), first_from(home + 1));
#pragma omp parallel for schedule(dynamic, 256)
    for (const Index i : near) {
      const Point& centre = pieces_[i].centre;
      for (int k = 0; k < 4; ++k) {
        const int x = floor_of(centre[0]) + k % 2, y = floor_of(centre[1]) + k / 2;
        for (const Cut& cut : obstacles.cuts(x, y, cut_z)) {
          if (cut.body == pieces_[i].body && (cut_z == z || cut_z - step_of(cut.link)[2] == z))
            add_cut(i, cut, cut_z, views, z);
        }
      }
    }
  }
}

// Adds those of the link's two cells that lie in plane z.
void SurfaceSamples::add_cut(Index piece, const Cut& cut, int cut_z, const FieldViews& views,
                             int z) {
  const BoxDeck& box = geometry_->box();
  const Share share = share_of(pieces_[piece], cut, cut_z);
  const Cell step = step_of(cut.link);
  Index* sums = &sums_[piece * columns()];
  const auto add_cell = [&](const Cell& cell, int back, double factor) {
    // A no-slip wall is sheared by the flow relative to its own rigid rotation.
    const double along = box.modelled.has_body(cut.body) ? cut.distance : -back;
    const Point wall = box.obstacles.bodies()[cut.body].surface_velocity(
        box.grid.centre(cut.x + along * step[0], cut.y + along * step[1],
                        wrap(cut_z, box.grid.cells.z) + along * step[2]));
    Index* to = sums;
    for (const State& state : states_) {
      const CellFlow<double> flow = state(views, z, Index{cell[1]} * box.grid.cells.x + cell[0]);
      for (int a = 0; a < 3; ++a) {
        to[velocity + a] +=
            std::llround(share.shear_weight * factor * counts_per_value *
                         (flow.velocity[a] - wall[a] / geometry_->units.velocity()));
      }
      if (back == 0) to[density] += std::llround(share.weight * flow.rho * counts_per_value);
      to += columns_of_state;
    }
  };
  if (cut_z == z) {
    sums[weight] += std::llround(share.weight);
    sums[shear_weight] += std::llround(share.shear_weight);
    sums[height] += std::llround(share.shear_weight * share.height * counts_per_value);
    add_cell({cut.x, cut.y, z}, 0, share.of_own);
  }
  if (const auto behind = cell_behind(cut, cut_z); behind && (*behind)[2] == z)
    add_cell(*behind, 1, share.of_behind);
}

std::optional<NearWallFlow> SurfaceSamples::at(std::size_t piece, std::size_t state) const {
  const auto sum = [&](int column) {
    const std::size_t shift = column < density ? 0 : state * columns_of_state;
    return static_cast<double>(sums_[piece * columns() + column + shift]);
  };
  if (sum(weight) == 0) return {};
  const double counts = sum(shear_weight) * counts_per_value;
  return NearWallFlow{
      sum(density) / (sum(weight) * counts_per_value),
      {sum(velocity) / counts, sum(velocity + 1) / counts, sum(velocity + 2) / counts},
      sum(height) / counts};
}

}  // namespace spillway::lbm
