// A model's state on a device, and the means to advance it. It writes no files.
#pragma once

#include "sim/execute/executor.hpp"
#include "sim/model/model.hpp"
#include "sim/plan/planner.hpp"

namespace spillway {

struct Fault {
  Index step;
  std::array<int, 3> cell;
  // Why, if the run can go on by being replayed as far as `replay_until()`. The state is lost.
  std::string setback;
  std::string field;  // Empty unless the problem names them.
};

// Everything here is collective.
class Simulation {
 public:
  // The geometry must be prepared for `domain`. The state is not yet set.
  Simulation(const Model& model, const Domain& domain, Device& device, const ModelKernels& kernels,
             const Plan& plan, const ExecutionOptions& options);

  // The model has been built anew in its place, with the same fields and new kernels. The state is
  // not yet set.
  void take_up_model(bool has_new_constants);

  void start_afresh();
  // The caller has written the state of that step. `clock` is what the clock saved there.
  void start_at(Index step, std::span<const double> clock = {});

  // Advances towards `last`: by at least one pass, and by no more than `steps` beyond that. The
  // observers get what is due on the way, the starting step included the first time. With an
  // adaptive time step it takes just one pass, which ends by the clock's horizon.
  std::optional<Fault> advance(Index last, Index steps);

  // Observes the present step for one observer; or, without one, for those that still lack it.
  void observe_now(Observer* observer = nullptr);

  // Gathers sorted cells of the present state, with no pass over the rest of it. Only rank 0
  // gets them all.
  void read_cells(std::span<const CellAddress> cells, const TakeCells& take);

  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] double time() const { return clock_.time_at(step_); }
  [[nodiscard]] Clock& clock() { return clock_; }
  // The steps up to this one have been observed before. They will give the same bits again.
  [[nodiscard]] Index replay_until() const { return replay_until_; }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] State& state() { return *state_; }
  [[nodiscard]] Recorder& recorder() { return recorder_; }
  [[nodiscard]] const ObserverContext& context() const { return context_; }
  [[nodiscard]] const Halo& halo() const { return executor_->halo(); }
  [[nodiscard]] const Timeline* timeline() const { return executor_->timeline(); }
  [[nodiscard]] Index device_bytes() const;
  // See `Executor`.
  void on_progress(std::function<void(double step)> report) {
    executor_->on_progress(std::move(report));
  }

  // Queues one pass and no more; for tests and benchmarks. `order` may permute its operations.
  using Order = std::function<std::vector<int>(const Schedule&)>;
  void queue_pass(int steps, const Order& order = {});

 private:
  void allocate(const Plan& plan);
  void write_constants();
  void add_observers();
  [[nodiscard]] int next_pass(Index steps_left) const;
  [[nodiscard]] std::vector<int> passes_towards(Index last, Index steps) const;
  void start_clock();
  std::optional<Fault> settle();
  std::optional<Fault> first_fault();
  std::optional<Fault> settle_adaptive(std::optional<Fault> fault);
  std::vector<StepReduction> read_reductions(Index steps);

  const Model& model_;
  const Problem& problem_;
  Domain domain_;
  Device& device_;
  Sweep sweep_;
  ExecutionOptions options_;
  Clock clock_;
  std::optional<State> state_;
  Buffer sum_scratch_, fault_key_, reductions_;
  ObserverContext context_;
  Recorder recorder_;
  std::optional<Executor> executor_;
  std::map<StepGroups, Schedule> schedules_;
  Index step_ = 0;
  Index settled_step_ = 0;
  Index replay_until_ = -1;
  bool observed_ = false;  // Whether the observers have had, or are about to have, this step.
};

}  // namespace spillway
