#include "sim/physics/wave/padded_grid.hpp"

#include "io/input/array_layout.hpp"
#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/wave/sinc.hpp"

namespace spillway::wave {
namespace {

using stencil::Edge;

// Echoes fade more slowly in a plane, where a thick sponge also costs less.
constexpr double sponge_wavelengths = 3, flat_sponge_wavelengths = 6;
// With fewer wavelengths than these, echoes put a trace off by more than 5 %. docs/wave.md has the
// measurements.
constexpr double least_wavelengths = 2, least_flat_wavelengths = 3;
constexpr int thinnest_sponge = 16, sourceless_sponge = 40;
// What is left of a wave that crosses the sponge head on, and comes back. With less, the sponge
// itself reflects more.
constexpr double sponge_echo = 5e-3;
// Rows of whole vectors are faster on every processor.
constexpr Index row_multiple = 8;

Index sponge_cells(const Setting& setting, double length, double spacing) {
  if (setting) return setting.integer(1, max_axis_cells);
  if (length == 0) return sourceless_sponge;
  const double cells = std::ceil(length / spacing - 1e-9);
  return static_cast<Index>(std::clamp<double>(cells, thinnest_sponge, max_axis_cells));
}

}  // namespace

Grid read_model_grid(const Setting& table) {
  if (table["size"]) {
    throw table["size"].error(
        "wave puts sample i at origin + i * spacing, so give spacing instead");
  }
  if (!table["spacing"]) throw table["spacing"].error("is missing; give one number or three");
  Grid grid = read_grid(table);
  for (int axis = 0; axis < 3; ++axis) grid.origin.at(axis) -= grid.spacing.at(axis) / 2;
  return grid;
}

PaddedGrid::PaddedGrid(const Deck& deck, const Grid& model, double wavelength)
    : model_(model), grid_(model) {
  const FaceSettings faces(deck["boundary"], {"absorbing", "free", "periodic"});
  const Setting thickness = deck["wave"]["absorbing_cells"];
  const auto stays_flat = [&](int axis) {
    const FaceSetting &low = faces.at(axis, 0), &high = faces.at(axis, 1);
    return model.cells[axis] == 1 && (low.is_periodic() || (!low.setting && !high.setting));
  };
  const bool is_solid = std::ranges::none_of(std::array{0, 1, 2}, stays_flat);
  const double length = wavelength * (is_solid ? sponge_wavelengths : flat_sponge_wavelengths);
  std::array<Index, 3> cells{};
  for (int axis = 0; axis < 3; ++axis) {
    const FaceSetting &low = faces.at(axis, 0), &high = faces.at(axis, 1);
    const int n = model.cells[axis];
    if (n <= 2 && low.type == "free" && high.type == "free") {
      throw low.setting.error(
          "two free faces hold both end samples of {} at zero, which leaves none; "
          "use more samples or another type",
          "xyz"[axis]);
    }
    const bool flat = stays_flat(axis);
    const auto added = [&](const FaceSetting& face) {
      return flat || face.type != "absorbing"
                 ? 0
                 : sponge_cells(thickness, length, model.spacing.at(axis));
    };
    Index before = added(low), after = added(high);
    if (axis == 0 && before + after > 0) {
      (after > 0 ? after : before) += wrap(-(before + n + after), row_multiple);
    }
    cells.at(axis) = before + n + after;
    inner_.low.at(axis) = static_cast<int>(before);
    inner_.high.at(axis) = static_cast<int>(before + n);
    grid_.origin.at(axis) -= static_cast<double>(before) * grid_.spacing.at(axis);
    bounds_.edges[axis][0] = bounds_.edges[axis][1] = flat                ? Edge::even
                                                      : low.is_periodic() ? Edge::periodic
                                                                          : Edge::odd;
  }
  if (const std::string problem = extent_problem(cells); !problem.empty()) {
    throw thickness.error(
        "with its sponge the grid has {} x {} x {} samples, but {}. Give a thinner "
        "one, or check the units of speed, frequency and spacing",
        cells[0], cells[1], cells[2], problem);
  }
  bounds_.cells = grid_.cells = {static_cast<int>(cells[0]), static_cast<int>(cells[1]),
                                 static_cast<int>(cells[2])};
}

Facts PaddedGrid::facts() const {
  const auto face = [&](int axis, int side) -> std::string {
    if (is_flat(axis)) return "flat";
    if (bounds_.is_periodic(axis)) return "periodic";
    return sponge(axis, side) > 0 ? fmt::format("absorbing (+{})", sponge(axis, side)) : "free";
  };
  std::string text;
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("{}{} {}", axis > 0 ? "; " : "", "xyz"[axis], face(axis, 0));
    if (face(axis, 1) != face(axis, 0)) text += " to " + face(axis, 1);
  }
  Facts facts{{"boundaries", text}};
  if (const Extent n = grid_.cells; n != model_.cells) {
    const double ratio =
        static_cast<double>(n.volume()) / static_cast<double>(model_.cells.volume());
    facts.push_back(
        {"sponge", fmt::format("{} x {} x {} samples are computed, {:.3g} times the model's", n.x,
                               n.y, n.z, ratio)});
  }
  return facts;
}

bool PaddedGrid::is_held_at_zero(int axis, int i) const {
  return bounds_.is_odd(axis, 0) && (i == 0 || i == grid_.cells[axis] - 1);
}

bool PaddedGrid::is_on_free_face(const Point& position) const {
  for (int axis = 0; axis < 3; ++axis) {
    for (const int end : {0, grid_.cells[axis] - 1}) {
      const double gap = std::abs(position.at(axis) - grid_.centre(axis, end));
      if (is_held_at_zero(axis, end) && gap <= 1e-6 * grid_.spacing.at(axis)) return true;
    }
  }
  return false;
}

double PaddedGrid::distance(const Point& from, const Point& low, const Point& high) const {
  Point gap{};
  for (int axis = 0; axis < 3; ++axis) {
    if (is_flat(axis)) continue;
    double apart = from.at(axis) - (low.at(axis) + high.at(axis)) / 2;
    if (bounds_.is_periodic(axis))
      apart = std::remainder(apart, grid_.cells[axis] * grid_.spacing.at(axis));
    gap.at(axis) = std::max(0.0, std::abs(apart) - (high.at(axis) - low.at(axis)) / 2);
  }
  return std::hypot(gap[0], gap[1], gap[2]);
}

bool PaddedGrid::warn_of_echoes(const Setting& thickness, const Point& source, double wavelength,
                                double range) const {
  const bool is_solid = !is_flat(0) && !is_flat(1) && !is_flat(2);
  const double least = is_solid ? least_wavelengths : least_flat_wavelengths;
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = grid_.spacing.at(axis);
    for (int side = 0; side < 2; ++side) {
      const double face = model_.centre(axis, side * (model_.cells[axis] - 1));
      const double wavelengths = sponge(axis, side) * spacing / wavelength;
      if (sponge(axis, side) == 0 || wavelengths >= least * (1 - 1e-9) ||
          std::abs(source.at(axis) - face) >= range)
        continue;
      thickness.warn(
          "the sponge along {} is only {:.2g} wavelengths of {:.4g} thick, so it will echo. Use "
          "{:.0f} "
          "cells or more, or remove the key",
          "xyz"[axis], wavelengths, wavelength, std::ceil(least * wavelength / spacing - 1e-9));
      return true;
    }
  }
  return false;
}

std::vector<Tap> PaddedGrid::taps(int axis, double at) const {
  if (is_flat(axis)) return {{0, 1}};
  std::vector<Tap> folded;
  for (const Tap& tap : sinc_taps(at)) {
    const stencil::Image image = bounds_.image(axis, tap.index, 0);
    const int index = wrap(image.index, grid_.cells[axis]);
    auto found = std::ranges::find(folded, index, &Tap::index);
    if (found == folded.end()) found = folded.insert(found, {index, 0});
    if (!is_held_at_zero(axis, index)) found->weight += image.negated ? -tap.weight : tap.weight;
  }
  if (!bounds_.is_periodic(axis)) std::ranges::sort(folded, {}, &Tap::index);
  return folded;
}

std::array<std::vector<Tap>, 3> PaddedGrid::taps(const Point& position) const {
  const auto along = [&](int axis) {
    return taps(axis, (position.at(axis) - grid_.centre(axis, 0)) / grid_.spacing.at(axis));
  };
  return {along(0), along(1), along(2)};
}

void PaddedGrid::require_inside(const Point& position,
                                const std::function<std::string()>& place) const {
  for (int axis = 0; axis < 3; ++axis) {
    const int last = model_.cells[axis] - (bounds_.is_periodic(axis) ? 0 : 1);
    const double low = model_.centre(axis, 0), high = model_.centre(axis, last);
    const double at = position.at(axis), slack = 1e-6 * model_.spacing.at(axis);
    if (is_flat(axis) || (at >= low - slack && at <= high + slack)) continue;
    throw bad_input("{}: {} = {} is outside the grid; keep it from {:.9g} to {:.9g}{}", place(),
                    "xyz"[axis], at, low, high,
                    axis == 2 && at < low ? " (z is depth, and grows downwards)" : "");
  }
}

// A wave loses exp(-2 sigma L / (3 c)) on its way through L of sponge and back, if sigma is the
// damping at the far end.
Medium PaddedGrid::medium(double highest_speed, double time_step) const {
  constexpr double most_damping = 0.5;
  Medium medium{.undamped = inner_};
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = grid_.spacing.at(axis);
    medium.axis_weight[axis] = is_flat(axis) ? 0 : std::pow(grid_.spacing[0] / spacing, 2);
    for (int side = 0; side < 2; ++side) {
      const double cells = sponge(axis, side);
      if (cells == 0) continue;
      const double sigma = -1.5 * std::log(sponge_echo) * highest_speed / (cells * spacing);
      medium.damping[axis][side] = std::min(sigma * time_step, most_damping) / (cells * cells);
    }
  }
  return medium;
}

}  // namespace spillway::wave
