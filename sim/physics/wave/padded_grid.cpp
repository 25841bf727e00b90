#include "sim/physics/wave/padded_grid.hpp"

#include "io/input/array_layout.hpp"
#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/wave/sinc.hpp"

namespace spillway::wave {
namespace {

using stencil::Edge;

// With fewer wavelengths than these, echoes put a trace off by more than 5 %. docs/wave.md has the
// measurements.
constexpr double least_wavelengths = 2, least_flat_wavelengths = 3;
// Rows of whole vectors are faster on every processor.
constexpr Index row_multiple = 8;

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

PaddedGrid::PaddedGrid(const Deck& deck, const Grid& model, double wavelength, bool has_density)
    : whole_(model), model_(model) {
  const FaceSettings faces(deck["boundary"], {"absorbing", "free", "periodic"});
  bool is_solid = true, absorbs = static_cast<bool>(deck["survey"]["aperture"]);
  for (int axis = 0; axis < 3; ++axis) {
    const FaceSetting &low = faces.at(axis, 0), &high = faces.at(axis, 1);
    const int n = model.cells[axis];
    if (n <= 2 && low.type == "free" && high.type == "free") {
      throw low.setting.error(
          "two free faces hold both end samples of {} at zero, which leaves none; "
          "use more samples or another type",
          model_.axes.name(axis));
    }
    const bool flat = n == 1 && (low.is_periodic() || (!low.setting && !high.setting));
    for (int side = 0; side < 2; ++side) {
      faces_[axis][side] = flat                                  ? Face::flat
                           : low.is_periodic()                   ? Face::periodic
                           : faces.at(axis, side).type == "free" ? Face::free
                                                                 : Face::absorbing;
      absorbs = absorbs || faces_[axis][side] == Face::absorbing;
    }
    is_solid = is_solid && !flat;
  }
  if (absorbs) absorber_ = Absorber(deck, model.spacing, wavelength, is_solid, has_density);
  const std::array<Index, 3> cells = model.axes(lay_out());
  if (const std::string problem = extent_problem(model.axes(cells), model.axes); !problem.empty()) {
    throw deck["wave"]["absorbing_cells"].error(
        "with its {} the grid has {} x {} x {} samples, but {}. Give a thinner "
        "one, or check the units of speed, frequency and spacing",
        absorber_.name(), cells[0], cells[1], cells[2], problem);
  }
}

std::array<Index, 3> PaddedGrid::lay_out() {
  std::array<Index, 3> cells{};
  grid_ = model_;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = faces_[axis];
    const auto beyond = [&](Face face) {
      return face == Face::absorbing ? absorber_.margin + absorber_.cells[axis] : 0;
    };
    const int n = model_.cells[axis];
    Index before = beyond(low), after = beyond(high);
    if (axis == 0 && before + after > 0) {
      (after > 0 ? after : before) += wrap(-(before + n + after), row_multiple);
    }
    cells.at(axis) = before + n + after;
    inner_.low.at(axis) = static_cast<int>(before);
    inner_.high.at(axis) = static_cast<int>(before + n);
    grid_.origin.at(axis) -= static_cast<double>(before) * grid_.spacing.at(axis);
    bounds_.edges[axis][0] = bounds_.edges[axis][1] = low == Face::flat       ? Edge::even
                                                      : low == Face::periodic ? Edge::periodic
                                                                              : Edge::odd;
  }
  bounds_.cells = grid_.cells = {static_cast<int>(cells[0]), static_cast<int>(cells[1]),
                                 static_cast<int>(cells[2])};
  return cells;
}

PaddedGrid PaddedGrid::cut_to(const Box& window) const {
  PaddedGrid part = *this;
  part.model_.cells = window.extent();
  for (int axis = 0; axis < 3; ++axis) {
    part.corner_[axis] += window.low[axis];
    part.model_.origin[axis] += window.low[axis] * model_.spacing[axis];
    if (window.low[axis] > 0) part.faces_[axis][0] = Face::absorbing;
    if (window.high[axis] < model_.cells[axis]) part.faces_[axis][1] = Face::absorbing;
  }
  if (const std::string problem = extent_problem(part.lay_out(), model_.axes); !problem.empty())
    throw bad_input("a shot is too large with its {}: {}", absorber_.name(), problem);
  return part;
}

std::string PaddedGrid::describe_faces(int axis) const {
  const auto face = [&](int side) -> std::string {
    if (is_flat(axis)) return "flat";
    if (bounds_.is_periodic(axis)) return "periodic";
    return added(axis, side) > 0 ? fmt::format("absorbing (+{})", added(axis, side)) : "free";
  };
  return fmt::format("{} {}{}", model_.axes.name(axis), face(0),
                     face(1) != face(0) ? " to " + face(1) : "");
}

Facts PaddedGrid::facts() const {
  const Axes axes = model_.axes;
  Facts facts{{"boundaries", fmt::format("{}; {}; {}", describe_faces(axes(0)),
                                         describe_faces(axes(1)), describe_faces(axes(2)))}};
  if (const Extent n = axes(grid_.cells); grid_.cells != model_.cells) {
    const double ratio =
        static_cast<double>(n.volume()) / static_cast<double>(model_.cells.volume());
    facts.push_back({absorber_.name(),
                     fmt::format("{} x {} x {} samples are computed, {:.3g} times the model's", n.x,
                                 n.y, n.z, ratio)});
  }
  return facts;
}

std::span<double> PaddedGrid::fill_inner(FieldFormula& field, int y, int z,
                                         std::span<double> row) const {
  const auto nearest = [&](int axis, int i) {
    return corner_[axis] + std::clamp(i - inner_.low[axis], 0, model_.cells[axis] - 1);
  };
  const std::span inner = row.subspan(inner_.low[0], model_.cells.x);
  field.fill_row(whole_, nearest(1, y), nearest(2, z), inner, corner_[0]);
  return inner;
}

void PaddedGrid::fill_row(FieldFormula& field, int y, int z, std::span<double> row) const {
  const std::span inner = fill_inner(field, y, z, row);
  std::fill(row.data(), inner.data(), inner.front());
  std::fill(inner.data() + inner.size(), row.data() + row.size(), inner.back());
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
      const double wavelengths = added(axis, side) * spacing / wavelength;
      if (added(axis, side) == 0 || wavelengths >= least * (1 - 1e-9) ||
          std::abs(source.at(axis) - face) >= range)
        continue;
      thickness.warn(
          "the sponge along {} is only {:.2g} wavelengths of {:.4g} thick, so it will echo. Use "
          "{:.0f} "
          "cells or more, or remove the key",
          model_.axes.name(axis), wavelengths, wavelength,
          std::ceil(least * wavelength / spacing - 1e-9));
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
                    model_.axes.name(axis), at, low, high,
                    model_.axes(axis) == 2 && at < low ? " (z is depth, and grows downwards)" : "");
  }
}

Medium PaddedGrid::medium(double highest_speed, double time_step) const {
  Medium medium{.undamped = inner_};
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = grid_.spacing.at(axis);
    medium.axis_weight[axis] = is_flat(axis) ? 0 : std::pow(grid_.spacing[0] / spacing, 2);
    absorber_.shape(medium, axis, {added(axis, 0), added(axis, 1)}, spacing, highest_speed,
                    time_step);
  }
  return medium;
}

}  // namespace spillway::wave
