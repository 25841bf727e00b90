// Puts together the model of steady conduction through an image.
#include "sim/physics/conduction/model.hpp"

#include <nlohmann/json.hpp>
#include <numbers>

#include "kernels/conduction/drivers.hpp"
#include "sim/physics/conduction/network_fields.hpp"
#include "sim/physics/conduction/remaining_error.hpp"

namespace spillway::conduction {
namespace {

// A test ends a pass, and a large sample may need long passes to hide its transfers.
Index steps_between_tests(Extent cells) {
  return cells.volume() > Index{1} << 30 ? 8 * sample_steps : 4 * sample_steps;
}

// Samples the effective conductivity, and ends the run when it has settled.
class Conductivity final : public Diagnostic, public History, public StopCriterion {
 public:
  Conductivity(const Conductor& conductor, PhysicsId<CurrentSums> physics)
      : conductor_(conductor),
        sample_(conductor.sample()),
        request_(sample_.request()),
        physics_(physics),
        test_steps_(steps_between_tests(conductor.network().cells)) {}

  // The potential falls by 1 over the length L, so a uniform sample of volume V and conductivity k
  // would dissipate k V / L^2, and have fluxes that add up to k V / L.
  [[nodiscard]] Reading reading_of(std::span<const CurrentSums> planes) const {
    const Network& network = conductor_.network();
    const CurrentSums total = total_of(planes);
    const double length = network.cells[network.axis];
    const double scale = length / static_cast<double>(sample_.volume() * network.copies());
    return {total.values[dissipation_component] * scale * length,
            {total.values[0] * scale, total.values[1] * scale, total.values[2] * scale},
            total.imbalance * scale * length};
  }

  std::unique_ptr<Observer> observer(const ObserverContext& context) override {
    return observe_sums(context, physics_, OutputInterval(sample_steps),
                        [this](Index step, auto planes) {
                          // A resumed run sees its first step again.
                          readings_.resize(step / sample_steps);
                          readings_.push_back(reading_of(planes));
                        });
  }

  [[nodiscard]] Convergence convergence(Index step) const override {
    if (sample_.blockage()) return Convergence{.reached = true};
    const Index tested = step / test_steps_ * test_steps_;
    const RemainingError left = error_at(tested);
    Convergence now{.reached = step == tested && left.share <= request_.tolerance,
                    .next_test = tested + test_steps_,
                    .likely_end = std::max(likely_end(tested, left.share), tested + test_steps_),
                    .status = "no estimate yet"};
    now.has_stalled = step == tested && left.has_stalled && !now.reached;
    if (const auto value = latest())
      now.status = fmt::format("conductivity {:.5g}, error {:.1e}", *value, error_at(step).share);
    return now;
  }

  [[nodiscard]] bool is_met_by(const Json& results) const override {
    return request_.is_met_by(results);
  }

  void save(std::vector<double>& values) const override {
    for (const Reading& reading : readings_) {
      values.push_back(reading.conductivity);
      values.insert(values.end(), reading.column.begin(), reading.column.end());
      values.push_back(reading.imbalance);
    }
  }
  void restore(Index /*step*/, HistoryReader& values) override {
    readings_.clear();
    for (auto row = values.take(5); row.size() == 5; row = values.take(5))
      readings_.push_back({row[0], {row[1], row[2], row[3]}, row[4]});
  }

  Facts report(Index step, Json& results) const override {
    const auto blockage = sample_.blockage();
    const std::optional<double> value = blockage ? 0 : latest();
    const double error = blockage ? 0 : error_at(step).share;
    const bool has_pores = !conductor_.network().has_phases, conducts = value.value_or(0) > 0;
    const double factor = conducts ? 1 / *value : 0, tortuosity = factor * sample_.share_of(1);
    sample_.report(results);
    results["effective_conductivity"] = value ? Json(*value) : Json();
    if (has_pores) {
      results["formation_factor"] = conducts ? Json(factor) : Json();
      results["tortuosity"] = conducts ? Json(tortuosity) : Json();
    }
    results["estimated_error"] = error;
    results["converged"] = convergence(step).reached;
    results["axis"] = std::string{request_.axis_name()};
    if (request_.periodic && value)
      results["tensor_column"] = blockage ? Point{} : request_.axes(column());
    if (blockage) {
      results["note"] = *blockage;
      return {{"conductivity", "0: " + *blockage}};
    }
    if (!value) return {};
    Facts lines{{"conductivity", fmt::format("{:.5g} along {}, estimated error {:.1e}", *value,
                                             request_.axis_name(), error)}};
    if (has_pores) {
      lines.push_back({"factors", fmt::format("formation factor {:.5g}, tortuosity factor {:.5g}",
                                              factor, tortuosity)});
    }
    return lines;
  }

  void write_files(const std::filesystem::path& folder) const override {
    sample_.write_files(folder);
  }

 private:
  [[nodiscard]] std::optional<double> latest() const {
    if (readings_.size() < 2) return {};
    return conductor_.highest_conductivity() * readings_.back().conductivity;
  }

  // The dissipation gives the diagonal entry far more closely than the flux does.
  [[nodiscard]] Point column() const {
    Point column = readings_.back().column;
    column.at(request_.axis) = readings_.back().conductivity;
    for (double& entry : column) entry *= conductor_.highest_conductivity();
    return column;
  }

  [[nodiscard]] RemainingError error_at(Index step) const {
    const Index count = std::min<Index>(step / sample_steps + 1, std::ssize(readings_));
    if (count < 2) return {};
    return remaining_error(std::span(readings_).first(count), slowest_mode(readings_[count - 1]),
                           conductor_.network());
  }

  // That of a uniform sample which conducts as this one does, and whose cells weigh as much in
  // Jacobi's iteration: six times their conductivity.
  [[nodiscard]] double slowest_mode(const Reading& reading) const {
    const Extent n = conductor_.network().cells;
    const double length = request_.periodic ? std::max({n.x, n.y, n.z}) / 2.0 : n[request_.axis];
    const double wavenumber = std::numbers::pi / length;
    return wavenumber * wavenumber * reading.conductivity / (6 * conductor_.mean_conductivity());
  }

  [[nodiscard]] Index likely_end(Index step, double error) const {
    if (error < 1) return std::llround(step * std::pow(error / request_.tolerance, 0.2));
    const Extent n = conductor_.network().cells;
    const double length = request_.all_axes ? n.x + n.y + n.z : n[request_.axis];
    return std::llround(length * std::max(3.0, std::sqrt(conductor_.contrast())));
  }

  const Conductor& conductor_;
  const Sample& sample_;
  const SampleRequest& request_;
  PhysicsId<CurrentSums> physics_;
  Index test_steps_;
  std::vector<Reading> readings_;
};

// A stage reads and writes its own potentials, and reads the other set's and both indexes.
UpdateCost cost_of(const Network& network) {
  const double real_bytes = network.fp64 ? sizeof(double) : sizeof(float);
  const double slots = 1.0 * sets * network.slots, area = network.cells.area();
  const double bytes = 3 * real_bytes * slots + 1.0 * sets * IndexLayout(network).set_bytes;
  return {.bytes = bytes / area,
          .share_of_limit = 0.55,  // As on an H200.
          .fp64_instructions = network.fp64 ? 30 * slots / area : 0};
}

Facts conductor_facts(const Conductor& conductor) {
  const Network& network = conductor.network();
  return {
      {"boundaries", fmt::format("current along {}; {}", conductor.sample().request().axes_text(),
                                 network.periodic ? "all faces periodic"
                                                  : "sides sealed, ends at fixed potentials")},
      {"layout", fmt::format("conducting voxels alone, {}with room for {} in a plane, in FP{}",
                             network.is_doubled ? "twice since a period is odd, " : "",
                             sets * network.slots, network.fp64 ? 64 : 32)}};
}

}  // namespace

void build_model(const Deck& deck, Model& model) {
  const auto conductor = model.add<Conductor>(deck);
  const Sample& sample = conductor->sample();
  const Network& network = conductor->network();

  Problem& problem = model.problem;
  problem.grid = sample.scan().grid();
  problem.periodic.fill(network.periodic);
  problem.longest_pass = steps_between_tests(network.cells);
  problem.cost = cost_of(network);
  const auto fields = std::make_shared<NetworkFields>(*conductor, problem.fields);
  problem.packing = fields;
  const auto physics = model.add_physics<CurrentSums>(fields, fields->spec());
  model.quantities = fields->quantities();

  const auto conductivity = model.add<Conductivity>(*conductor, physics);
  model.monitors.push_back(
      monitor_of_sums(physics, {"effective_conductivity"}, [conductor, conductivity](auto planes) {
        return std::vector{conductor->highest_conductivity() *
                           conductivity->reading_of(planes).conductivity};
      }));

  model.overhead = sample.overhead();
  model.add_facts(sample.facts());
  model.add_facts(conductor_facts(*conductor));
}

}  // namespace spillway::conduction
