#include "sim/physics/heat/heat_deck.hpp"

#include <numbers>

#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/common/time_step.hpp"
#include "sim/physics/stencil/stencil_physics.hpp"

namespace spillway::heat {
namespace {

using stencil::Edge;

// The largest share of the stability limit at which no cell overshoots, even in a corner between
// fixed faces.
constexpr double usual_cfl = 2.0 / 3;

stencil::Bounds bounds_of(const FaceSettings& faces, Extent cells) {
  stencil::Bounds bounds{cells};
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const FaceSetting& face = faces.at(axis, side);
      // One cell is its own neighbour either way, and a mirror needs no ghost planes.
      const bool wraps = face.is_periodic() && cells[axis] > 1;
      bounds.edges[axis][side] = wraps                  ? Edge::periodic
                                 : face.type == "fixed" ? Edge::odd
                                                        : Edge::even;
    }
  }
  return bounds;
}

// Of minus the Laplacian in the box, leaving out the zero of a box with no fixed face.
double lowest_eigenvalue(const stencil::Bounds& bounds, const Grid& grid) {
  double with_fixed_faces = 0, without = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const double half_wave = std::numbers::pi / (grid.cells[axis] * grid.spacing.at(axis));
    const int fixed = (bounds.is_odd(axis, 0) ? 1 : 0) + (bounds.is_odd(axis, 1) ? 1 : 0);
    with_fixed_faces += std::pow(half_wave * fixed / 2, 2);
    if (grid.cells[axis] == 1) continue;
    without = std::min(without, std::pow(half_wave * (bounds.is_periodic(axis) ? 2 : 1), 2));
  }
  if (with_fixed_faces > 0) return with_fixed_faces;
  return grid.cells.volume() > 1 ? without : std::pow(grid.spacing[0], -2);
}

Sample sample_of(FieldFormula field, const Grid& grid) {
  Sample sample;
  sample_cells(grid, [&](const Point& at) { sample.values.push_back(field(at)); });
  return sample;
}

}  // namespace

FaceSettings read_faces(const Deck& deck) {
  return {
      deck["boundary"], {"periodic", "fixed", "insulated", "flux", "convective"}, {"coefficient"}};
}

bool suits_stencil(const Deck& deck) {
  const auto formula = [](const Setting& key) {
    return key.is_table() ? Expression() : key.expression(0, Timing::timed);
  };
  const Setting heat = deck["heat"], capacity = heat["capacity"];
  if (!deck["body"].items().empty() || heat["power_density"] || formula(heat["source"]).is_timed())
    return false;
  if (capacity && (capacity.is_table() || !formula(capacity).is_constant())) return false;
  const FaceSettings faces = read_faces(deck);
  for (int face = 0; face < 6; ++face) {
    const FaceSetting& own = faces.at(face / 2, face % 2);
    if (own.type == "fixed" && own.value && formula(*own.value).is_timed()) return false;
  }
  return !faces.has("flux") && !faces.has("convective");
}

HeatDeck::HeatDeck(const Deck& deck)
    : grid(read_grid(deck["grid"])),
      precision{deck["run"]["precision"].choice({"fp32", "fp64"}, 0) == 1},
      faces(read_faces(deck)),
      fixed(faces, grid, precision),
      material(deck["heat"], grid),
      temperature(deck["initial"].allow({"temperature"})["temperature"], grid, 0),
      diffusivities{material.conductivities.least / material.capacities.most,
                    material.highest_diffusivity},
      bounds(bounds_of(faces, grid.cells)) {
  FieldFormula& source = material.source;
  limit = stability_limit();
  time_step =
      read_time_step(deck["run"], limit,
                     fmt::format("this grid and a diffusivity of {:.6g}", diffusivities.most))
          .value_or(usual_cfl * limit);
  const std::string advice = precision.or_fp64("use other units");
  temperature.refuse_above(precision.largest(), advice);
  source.refuse_above(precision.largest() / time_step, advice);
  const Temperatures temperatures{sample_of(temperature, grid), fixed.sample()};
  span = temperatures.span();
  if (!precision.fp64) reference = temperatures.reference();
  fixed.count_from(reference);
  // FP32 would leave fewer than three digits of the differences between true temperatures.
  shows_fp64 = 1000 * precision.rounding() * std::abs(reference) > span;
  warning = rounding_warning(temperatures, reference, course(deck["run"]), precision);

  medium.has_resistance = diffusivities.least < diffusivities.most;
  medium.has_heating = !source.is_constant();
  medium.heating = medium.has_heating ? 0 : source({}) * time_step;
  for (int axis = 0; axis < 3; ++axis) {
    medium.fourier[axis] = diffusivities.most * time_step / std::pow(grid.spacing.at(axis), 2);
  }
  fixed.describe_to(medium);
}

Facts HeatDeck::facts() const {
  Facts facts{{"boundaries", faces.describe()},
              {"diffusivity", stencil::describe(diffusivities)},
              stencil::stability_fact(time_step, limit)};
  if (reference != 0) {
    facts.push_back({"temperatures", fmt::format("stored relative to {:.9g}{}", reference,
                                                 shows_fp64 ? ", and written in FP64" : "")});
  }
  if (warning) facts.push_back(Fact::warning(*warning));
  return facts;
}

// Layers conduct in series, so the slowest mode decays with the harmonic mean of the diffusivity.
Course HeatDeck::course(const Setting& run) const {
  double resistance = 0, conductors = 0;
  for (const double k : sample_of(material.conductivity, grid).values) {
    if (k > 0) resistance += material.capacities.most / k, ++conductors;
  }
  const double mean = conductors > 0 ? conductors / resistance : diffusivities.most;
  double steps = max_steps;
  if (run["steps"]) steps = run["steps"].number();
  if (run["end_time"]) steps = std::min(steps, run["end_time"].number() / time_step);
  return {steps, 1 / (mean * time_step * lowest_eigenvalue(bounds, grid)),
          sample_of(material.source, grid).farthest(0) * time_step};
}

// 1 / (2 k sum(1 / h^2)), over the axes along which heat can flow.
double HeatDeck::stability_limit() const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells[axis] > 1 || grid.cells.volume() == 1 || bounds.is_odd(axis, 0) ||
        bounds.is_odd(axis, 1)) {
      sum += std::pow(grid.spacing.at(axis), -2);
    }
  }
  return 1 / (2 * diffusivities.most * sum);
}

}  // namespace spillway::heat
