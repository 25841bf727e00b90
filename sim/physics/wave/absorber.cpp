#include "sim/physics/wave/absorber.hpp"

namespace spillway::wave {
namespace {

// Echoes fade more slowly in a plane, where a thick sponge also costs less.
constexpr double sponge_wavelengths = 3, flat_sponge_wavelengths = 6;
constexpr int thinnest_sponge = 16, sourceless_sponge = 40;

// In a layer of fewer than 6 samples, the damping rises so steeply that waves grow.
constexpr int usual_layer = 16, thinnest_layer = 8;

Index sponge_cells(double length, double spacing) {
  if (length == 0) return sourceless_sponge;
  const double cells = std::ceil(length / spacing - 1e-9);
  return static_cast<Index>(std::clamp<double>(cells, thinnest_sponge, max_axis_cells));
}

// A run that began before there was a choice has a sponge.
bool started_with_sponge(const Deck& deck) {
  const auto& saved = deck.started_with();
  return saved &&
         (!saved->contains("wave.absorber") || saved->at("wave.absorber").text == "sponge");
}

}  // namespace

Absorber::Absorber(const Deck& deck, const Point& spacing, double wavelength, bool is_solid,
                   bool has_density) {
  const Setting thickness = deck["wave"]["absorbing_cells"];
  const Index given = thickness ? thickness.integer(1, max_axis_cells) : usual_layer;
  const bool is_thin = given < thinnest_layer;
  is_sponge = deck["wave"]["absorber"].choice({"cpml", "sponge"},
                                              is_thin || started_with_sponge(deck) ? 1 : 0) == 1;
  if (is_thin && !is_sponge) {
    throw thickness.error("is {}, but a CPML needs {} samples or more; {} is usual", given,
                          thinnest_layer, usual_layer);
  }
  const double length = wavelength * (is_solid ? sponge_wavelengths : flat_sponge_wavelengths);
  for (int axis = 0; axis < 3; ++axis)
    cells[axis] = is_sponge && !thickness ? sponge_cells(length, spacing[axis]) : given;
  // The layer is matched only where its stencil sees one density along its axis.
  margin = has_density && !is_sponge ? reach - 1 : 0;
}

// A wave that crosses either head on, and comes back, loses exp(-2 / c times the integral of the
// damping). That is a third of the thickness times the peak for the sponge, and a quarter for the
// layer.
void Absorber::shape(Medium& medium, int axis, std::array<int, 2> added, double spacing,
                     double highest_speed, double time_step) const {
  // With less left of the wave than this, the sponge itself reflects more.
  constexpr double sponge_echo = 5e-3, most_sponge_damping = 0.5;
  // In units of c / h. A wave that grazes the layer loses only the exponent times the cosine of its
  // angle, so that is made 80 in the usual layer. Thinner ones cannot resolve so steep a rise.
  constexpr double steepest_peak = 10;
  // It lets static pressure drain away, and weakens the layer only for waves of over 600 samples.
  constexpr double frequency_shift = 0.01;
  for (int side = 0; side < 2; ++side) {
    const double thickness = added[side];
    if (thickness == 0) continue;
    if (is_sponge) {
      const double sigma = -1.5 * std::log(sponge_echo) * highest_speed / (thickness * spacing);
      medium.damping[axis][side] =
          std::min(sigma * time_step, most_sponge_damping) / (thickness * thickness);
    } else {
      const double courant = highest_speed * time_step / spacing;
      LayerShape& layer = medium.layers[axis];
      layer.cells[side] = static_cast<int>(cells[axis]);
      layer.peak = steepest_peak * std::min(1.0, 1.0 * layer.cells[side] / usual_layer) * courant;
      layer.shift = frequency_shift * courant;
    }
  }
}

}  // namespace spillway::wave
