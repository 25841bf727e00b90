#include "sim/physics/heat/solver.hpp"

#include <numbers>

#include "kernels/heat/drivers.hpp"
#include "sim/setup/settings.hpp"
#include "sim/physics/heat/fixed_faces.hpp"
#include "sim/physics/heat/rounding.hpp"
#include "sim/physics/stencil/stencil_solver.hpp"
#include "sim/physics/common/time_step.hpp"

namespace spillway::heat {
namespace {

using stencil::current_ring;
using stencil::Edge;
using stencil::next_ring;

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

class Conduction final : public stencil::StencilSolver {
 public:
  Conduction(const Deck& deck, const Grid& grid)
      : StencilSolver(deck["run"], "temperature", "K"),
        faces_(deck["boundary"], {"periodic", "fixed", "insulated"}),
        fixed_(faces_, grid, precision()),
        diffusivity_(deck["heat"].allow({"diffusivity", "source"})["diffusivity"], grid, {},
                     Sign::non_negative),
        source_(deck["heat"]["source"], grid, 0),
        temperature_(deck["initial"].allow({"temperature"})["temperature"], grid, 0),
        diffusivities_(diffusivity_.range(grid)) {
    if (diffusivities_.most == 0) {
      throw deck["heat"]["diffusivity"].error(
          "is 0 everywhere; it must be greater than 0 somewhere");
    }
    setup_.bounds = bounds_of(faces_, grid.cells);
    setup_.monitored = Box::whole(grid.cells);

    limit_ = stability_limit(grid);
    const double time_step =
        read_time_step(deck["run"], limit_,
                       fmt::format("this grid and a diffusivity of {:.6g}", diffusivities_.most))
            .value_or(usual_cfl * limit_);
    const std::string advice = precision().or_fp64("use other units");
    temperature_.refuse_above(precision().largest(), advice);
    source_.refuse_above(precision().largest() / time_step, advice);
    const Temperatures temperatures{sample_of(temperature_, grid), fixed_.sample()};
    if (!setup_.fp64) reference_ = temperatures.reference();
    fixed_.count_from(reference_);
    // FP32 would leave fewer than three digits of the differences between true temperatures.
    shows_fp64_ = 1000 * precision().rounding() * std::abs(reference_) > temperatures.span();
    warning_ = rounding_warning(temperatures, reference_, course(deck["run"], grid, time_step),
                                precision());

    medium_.has_resistance = diffusivities_.least < diffusivities_.most;
    medium_.has_heating = !source_.is_constant();
    medium_.heating = medium_.has_heating ? 0 : source_({}) * time_step;
    for (int axis = 0; axis < 3; ++axis) {
      medium_.fourier[axis] = diffusivities_.most * time_step / std::pow(grid.spacing.at(axis), 2);
    }
    fixed_.describe_to(medium_);
    define_problem(grid, scheme(), time_step);
    if (can_fuse_steps(medium_, setup_)) problem_.leap = fused_steps, problem_.fused_gain = 2.1;
    problem_.side_bytes_per_plane = fixed_.cells_per_plane() * Index{sizeof(stencil::Injection)};
    problem_.side_bytes_extra = fixed_.end_cells() * Index{sizeof(stencil::Injection)};
    problem_.share_of_limit = medium_.has_resistance ? 0.66 : 0.84;
  }

  [[nodiscard]] std::vector<Fact> facts() const override {
    std::vector<Fact> facts{
        {"boundaries", faces_.describe()},
        {"diffusivity", stencil::describe(diffusivities_)},
        {"stability", fmt::format("the time step is {:.2g} of the limit of {:.6g}",
                                  problem_.time_step / limit_, limit_)}};
    if (reference_ != 0) {
      facts.push_back({"temperatures", fmt::format("stored relative to {:.9g}{}", reference_,
                                                   shows_fp64_ ? ", and written in FP64" : "")});
    }
    return facts;
  }

  [[nodiscard]] WordList warnings() const override {
    return warning_ ? WordList{*warning_} : WordList{};
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(medium_, setup_, *launcher);
#endif
    return cpu_kernels(medium_, setup_);
  }

  void write_constants(const Rings& rings, PlaneRange planes) const override {
    if (medium_.has_resistance) {
      // A diffusivity of zero gives an infinite resistance, and so no flux.
      write_field(rings[resistance_ring], planes, diffusivity_,
                  [&](double k) { return diffusivities_.most / std::abs(k); });
    }
    if (medium_.has_heating) {
      write_field(rings.at(heating_ring(medium_.has_resistance)), planes, source_,
                  [&](double rate) { return rate * problem_.time_step; });
    }
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    write_field(rings[current_ring], planes, temperature_,
                [&](double temperature) { return temperature - reference_; });
  }

  [[nodiscard]] std::vector<OutputField> fields() const override {
    std::vector<OutputField> all = StencilSolver::fields();
    if (shows_fp64_) all.front().type = hdf5::Type::f64;
    return all;
  }

  void decode(std::size_t field, const CellRun& cells, std::byte* out) const override {
    if (reference_ == 0) return StencilSolver::decode(field, cells, out);
    stencil::with_real(shows_fp64_, [&]<class Shown>(Shown) {
      const auto* stored = (*cells.rings)[current_ring].plane<float>(cells.z);
      std::transform(stored + cells.begin, stored + cells.end, reinterpret_cast<Shown*>(out),
                     [&](float value) { return static_cast<Shown>(value + reference_); });
    });
  }

  // A checkpoint with no history holds true temperatures.
  [[nodiscard]] std::vector<double> history() const override {
    return reference_ == 0 ? std::vector<double>{} : std::vector{reference_};
  }

  void migrate(std::span<const double> history, const Rings& rings,
               PlaneRange planes) const override {
    const double shift = (history.empty() ? 0 : history[0]) - reference_;
    if (shift == 0) return;
    for (int z = planes.begin; z < planes.end; ++z) {
      const std::span plane(rings[current_ring].plane<float>(z), problem_.grid.cells.area());
      for (float& value : plane) value = static_cast<float>(value + shift);
    }
  }

  [[nodiscard]] WordList monitor_columns() const override {
    return {"temperature", "lowest_temperature", "highest_temperature"};
  }

  [[nodiscard]] std::vector<double> monitor_row(std::span<const std::byte> sums) const override {
    const stencil::Totals total = totals_of(sums);
    const double mean = total.sum / static_cast<double>(problem_.grid.cells.volume());
    return {reference_ + mean, reference_ + total.least, reference_ + total.most};
  }

 private:
  [[nodiscard]] Precision precision() const { return {setup_.fp64}; }

  // Layers conduct in series, so the slowest mode decays with the harmonic mean of the diffusivity.
  [[nodiscard]] Course course(const Setting& run, const Grid& grid, double time_step) const {
    double resistance = 0, conductors = 0;
    for (const double k : sample_of(diffusivity_, grid).values) {
      if (k > 0) resistance += 1 / k, ++conductors;
    }
    const double diffusivity = conductors > 0 ? conductors / resistance : diffusivities_.most;
    double steps = max_steps;
    if (run["steps"]) steps = run["steps"].number();
    if (run["end_time"]) steps = std::min(steps, run["end_time"].number() / time_step);
    return {steps, 1 / (diffusivity * time_step * lowest_eigenvalue(setup_.bounds, grid)),
            sample_of(source_, grid).farthest(0) * time_step};
  }

  // 1 / (2 k sum(1 / h^2)), over the axes along which heat can flow.
  [[nodiscard]] double stability_limit(const Grid& grid) const {
    const stencil::Bounds& bounds = setup_.bounds;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.cells[axis] > 1 || grid.cells.volume() == 1 || bounds.is_odd(axis, 0) ||
          bounds.is_odd(axis, 1)) {
        sum += std::pow(grid.spacing.at(axis), -2);
      }
    }
    return 1 / (2 * diffusivities_.most * sum);
  }

  [[nodiscard]] Scheme scheme() const {
    Scheme scheme{.radius = 1,
                  .rings = {ring("temperature", FieldKind::state), ring("next", FieldKind::scratch)},
                  .levels = {{.reads_around = {current_ring}, .writes = {next_ring}}},
                  .swap = {{current_ring, next_ring}}};
    if (medium_.has_resistance) {
      scheme.rings.push_back(ring("resistance", FieldKind::constant));
      scheme.levels[0].reads_around.push_back(resistance_ring);
    }
    if (medium_.has_heating) {
      scheme.rings.push_back(ring("heating", FieldKind::constant));
      scheme.levels[0].reads_own.push_back(heating_ring(medium_.has_resistance));
    }
    return scheme;
  }

  template <class Convert>
  void write_field(const RingView& to, PlaneRange planes, const FieldFormula& field,
                   const Convert& convert) const {
    write_rows(to, planes, [&, mine = field](int y, int z, std::span<double> row) mutable {
      mine.fill_row(problem_.grid, y, z, row);
      std::ranges::transform(row, row.begin(), convert);
    });
  }

  void add_injections(int z, std::vector<stencil::Injection>& list) const override {
    fixed_.add_injections(z, medium_.fourier, list);
  }

  FaceSettings faces_;
  FixedFaces fixed_;
  FieldFormula diffusivity_, source_, temperature_;
  ValueRange diffusivities_;
  double limit_ = 0;
  double reference_ = 0;  // The rings hold the temperature less this.
  bool shows_fp64_ = false;
  std::optional<std::string> warning_;
  Medium medium_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const Deck& deck) {
  return std::make_unique<Conduction>(deck, read_grid(deck["grid"]));
}

}  // namespace spillway::heat
