// What a deck asks to be solved, as a list of small parts.
#pragma once

#include "sim/model/roles.hpp"

namespace spillway {

struct Probe;
class Survey;

// What a model holds and writes besides its fields and tables. Each part adds an upper estimate.
struct Overhead {
  Index host_bytes = 0, host_bytes_per_plane = 0;  // On each rank, at the peak.
  Index record_bytes = 0;                          // What observers record in a step, on average.
  Index history_bytes = 0;                         // In a checkpoint.
  Index file_bytes = 0;                            // In the diagnostics' own files.
  int runs = 1;  // The runs that the deck stands for, each with a folder of results.
};

// Parts may refer to each other and to `problem`, so a model stays where it was made.
struct Model {
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  Problem problem;
  Facts facts;  // What the plan says of it, warnings included.
  Overhead overhead;

  std::vector<std::shared_ptr<Physics>> physics;
  std::shared_ptr<Geometry> geometry;                  // May be null.
  std::shared_ptr<TimeStepControl> time_step_control;  // Null unless the problem has a CFL rule.
  std::shared_ptr<StopCriterion> stop;                 // Null unless the run ends by converging.
  std::shared_ptr<Survey> survey;                      // Null unless the deck has many shots.
  std::vector<Quantity> quantities;
  std::vector<Monitor> monitors;
  std::vector<std::shared_ptr<Diagnostic>> diagnostics;
  std::vector<std::shared_ptr<History>> histories;

  // The cells that a probe at a fractional index reads along an axis. If it is empty, probes
  // interpolate linearly.
  std::function<std::vector<Tap>(int axis, double at)> probe_taps;
  // The columns of probes.csv, for a model whose quantities do not all lie at the cells' centres.
  std::function<Monitor(const std::vector<Probe>&)> own_probes;

  // Its stages run after those of the physics that were added before it.
  template <class Sums>
  PhysicsId<Sums> add_physics(std::shared_ptr<Physics> part, const PhysicsSpec& spec) {
    physics.push_back(std::move(part));
    problem.step.append(spec, problem.fields);
    problem.sum_bytes = std::max<Index>(problem.sum_bytes, sizeof(Sums));
    return {static_cast<int>(physics.size()) - 1};
  }

  // Makes a part, and lists it under each role that it takes.
  template <class Part, class... Arguments>
  std::shared_ptr<Part> add(Arguments&&... arguments) {
    const auto part = std::make_shared<Part>(std::forward<Arguments>(arguments)...);
    if constexpr (std::derived_from<Part, Geometry>) geometry = part;
    if constexpr (std::derived_from<Part, TimeStepControl>) time_step_control = part;
    if constexpr (std::derived_from<Part, StopCriterion>) stop = part;
    if constexpr (std::derived_from<Part, Diagnostic>) diagnostics.push_back(part);
    if constexpr (std::derived_from<Part, History>) histories.push_back(part);
    return part;
  }

  // For the GPU, or for the CPU if `launcher` is null.
  [[nodiscard]] ModelKernels kernels(Launcher* launcher) const {
    ModelKernels all;
    for (const auto& part : physics) all.push_back(part->kernels(launcher));
    return all;
  }

  void add_facts(const Facts& more) { facts.insert(facts.end(), more.begin(), more.end()); }
  void add_warnings(const WordList& warnings) {
    for (const std::string& warning : warnings) facts.push_back(Fact::warning(warning));
  }

  [[nodiscard]] std::vector<OutputField> output_fields() const {
    std::vector<OutputField> fields(quantities.size());
    std::ranges::transform(quantities, fields.begin(), &Quantity::field);
    return fields;
  }

  // Null if there is none of that name.
  [[nodiscard]] const Quantity* quantity(std::string_view name) const {
    const auto found =
        std::ranges::find_if(quantities, [&](const Quantity& q) { return q.field.name == name; });
    return found != quantities.end() ? &*found : nullptr;
  }
};

}  // namespace spillway
