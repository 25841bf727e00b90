// What the benchmarks share: the machine, its limit, and a way to time a deck.
#pragma once

#include "sim/app/commands.hpp"

namespace spillway::bench {

struct Row {
  std::string name;
  double value = 0;
  std::string unit;
  // What the value is set beside, if anything, and the share of it that is the target on an H100.
  std::string against;
  double reference = 0, target = 0;
  std::string note;
};

// A deck of its own, run as `spillway run` would but without files.
class Trial {
 public:
  // `patience` scales the time that is spent on each measurement.
  Trial(const MpiCommunicator& comm, Machine& machine, Case study, double patience);

  // Million cell updates per second over at least `seconds`, after a warm-up. The monitor is on.
  double mlups(double seconds = 0.5);

  // Throws if the run diverges.
  void advance_to(Index step);

  [[nodiscard]] const Case& study() const { return study_; }
  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] double setup_seconds() const { return setup_seconds_; }
  [[nodiscard]] double expected_mlups() const;
  [[nodiscard]] std::string describe() const;

 private:
  Case study_;
  Placement placement_;
  std::unique_ptr<Simulation> simulation_;
  double patience_, setup_seconds_ = 0;
};

class Bench {
 public:
  Bench(const MpiCommunicator& comm, const BenchArguments& arguments);

  [[nodiscard]] const MpiCommunicator& comm() const { return *comm_; }
  [[nodiscard]] Machine& machine() { return machine_; }
  [[nodiscard]] Device& device() const { return *machine_.device; }
  [[nodiscard]] double bandwidth() const { return bandwidth_; }

  [[nodiscard]] Extent scaled(Extent cells) const;
  [[nodiscard]] Index scaled(Index bytes) const;

  // The deck with `overrides`, then `grid.cells` if given, then the user's own.
  [[nodiscard]] Case case_with(const std::string& deck, WordList overrides) const;
  [[nodiscard]] Case make_case(const std::string& deck, Extent cells,
                               WordList overrides = {}) const;
  [[nodiscard]] Trial trial(Case study) { return {*comm_, machine_, std::move(study), patience()}; }
  // Tiny grids only show that a benchmark runs, so they are not timed for long.
  [[nodiscard]] double patience() const { return arguments_.scale < 0.1 ? 0.03 : 1; }

  // The speed at which the case's least traffic would take all of the copy bandwidth.
  [[nodiscard]] double limit_mlups(const Case& study) const;

  void start(const std::string& benchmark) { benchmark_ = benchmark; }
  void add(const Row& row);
  // A row for each of the tiles that the trial could have used.
  void add_tiles(Trial& trial, const std::string& against, double reference);
  void finish();

 private:
  const MpiCommunicator* comm_;
  BenchArguments arguments_;
  Machine machine_;
  Console console_;
  double bandwidth_ = 0;
  std::string benchmark_;
  std::vector<std::pair<std::string, Row>> rows_;
};

// "512 x 512 x 4096"
std::string name_of(Extent cells);

// "memory.device_budget=..." for a share of the case's state.
std::string budget_for(const Case& study, double share);

// No steps can be fused in so short a pass.
constexpr const char* single_steps = "memory.steps_per_pass=2";

// A Taylor-Green vortex in a periodic box.
const std::string& flow_deck();

}  // namespace spillway::bench
