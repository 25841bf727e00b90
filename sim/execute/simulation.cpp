#include "sim/execute/simulation.hpp"

#include <numeric>

#include "kernels/common/plane_sums.hpp"

namespace spillway {

Simulation::Simulation(const Model& model, const Domain& domain, Device& device,
                       const ModelKernels& kernels, const Plan& plan,
                       const ExecutionOptions& options)
    : model_(model),
      problem_(model.problem),
      domain_(domain),
      device_(device),
      sweep_(plan.sweep),
      options_(options),
      clock_(problem_),
      context_{problem_, device, kernels, clock_},
      recorder_(device, domain.comm()) {
  domain.comm().agree([&] { allocate(plan); });
  executor_.emplace(*state_, kernels, recorder_);
  domain.comm().agree([&] { add_observers(); });
}

void Simulation::add_observers() {
  for (const auto& diagnostic : model_.diagnostics) {
    if (auto observer = diagnostic->observer(context_)) recorder_.add(std::move(observer));
  }
}

void Simulation::write_constants() {
  state_->write(FieldKind::constant, domain_.stored(),
                [&](const FieldViews& views, PlaneRange planes) {
                  for (const auto& physics : model_.physics)
                    physics->write_constants(views, planes);
                });
}

void Simulation::take_up_model(bool has_new_constants) {
  domain_.comm().agree([&] {
    state_->list_sparse();
    for (const EndStore& end : state_->ends()) end.clear();
    if (has_new_constants) write_constants();
    recorder_.remove_observers();
    add_observers();
  });
  observed_ = false;
}

void Simulation::allocate(const Plan& plan) {
  state_.emplace(
      StoreContext{device_, problem_, domain_, sweep_, options_, plan.footprint.managed_window});
  write_constants();
  const Index planes = state_->context().slots(FieldKind::scratch);
  sum_scratch_ = device_.allocate(
      Space::scratch, planes * sum_chunks(problem_.grid.cells.area()) * problem_.sum_bytes);
  context_.sum_scratch = sum_scratch_.data();
  fault_key_ = device_.allocate(Space::scratch, sizeof(FaultKey));
  device_.fill(Stream::compute, fault_key_.data(), 0xFF, fault_key_.size());
  if (clock_.is_adaptive()) {
    reductions_ =
        device_.allocate(Space::scratch, CflRule::longest_interval * Index{sizeof(StepReduction)});
  }
  device_.synchronize();
}

Index Simulation::device_bytes() const {
  return state_->device_bytes() + sum_scratch_.size() + halo().device_bytes();
}

void Simulation::start_afresh() {
  domain_.comm().agree([&] {
    state_->write(FieldKind::state, domain_.owned(),
                  [&](const FieldViews& views, PlaneRange planes) {
                    for (const auto& physics : model_.physics)
                      physics->write_initial_state(views, planes);
                  });
  });
  step_ = 0;
  if (clock_.is_adaptive()) start_clock();
}

void Simulation::start_clock() {
  double rate = 0;
  observe_now(model_.time_step_control->observe_signal_rate(context_, rate).get());
  observed_ = false;
  if (problem_.cfl->is_fixed && rate * problem_.time_step > 1) {
    throw AgreedError(Exit::bad_input,
                      fmt::format("run.time_step is {}, above the stability limit of {:.6g} at the "
                                  "start; lower it, or remove it to have one chosen",
                                  problem_.time_step, 1 / rate));
  }
  clock_.start(rate);
}

void Simulation::start_at(Index step, std::span<const double> clock) {
  step_ = step;
  clock_.restore(step, clock);
}

// Passes of nearly equal length, so that none is too short to hide its transfers.
int Simulation::next_pass(Index steps_left) const {
  const Index period = sweep_.period(problem_.step);
  const Index even = divide_up(steps_left, divide_up<Index>(steps_left, sweep_.depth));
  return static_cast<int>(std::min<Index>({round_up(even, period), sweep_.depth, steps_left}));
}

void Simulation::queue_pass(int steps, const Order& order) {
  const StepGroups groups =
      group_steps(sweep_, steps, [&](int done) { return recorder_.expects(step_ + done); });
  if (!schedules_.contains(groups)) {
    if (schedules_.size() >= 8) schedules_.clear();
    schedules_[groups] =
        make_schedule(problem_, sweep_, domain_.partition(), domain_.comm().rank(), groups);
  }
  const Schedule& schedule = schedules_[groups];
  std::vector<int> listed(schedule.operations.size());
  std::iota(listed.begin(), listed.end(), 0);
  for (const EndStore& end : state_->ends()) end.fill_ghosts(schedule.ghosts);
  executor_->run({schedule,
                  step_,
                  !std::exchange(observed_, true),
                  {reinterpret_cast<FaultKey*>(fault_key_.data()), step_ - settled_step_},
                  clock_,
                  reinterpret_cast<StepReduction*>(reductions_.data())},
                 order ? order(schedule) : listed);
  step_ += steps;
}

std::vector<int> Simulation::passes_towards(Index last, Index steps) const {
  if (clock_.is_adaptive()) return {next_pass(std::min(last, clock_.horizon(step_)) - step_)};
  last = step_ + std::min(last - step_, problem_.feedback_every - step_ % problem_.feedback_every);
  const Index soft_end = recorder_.reach(step_, step_ + std::min(steps, max_fault_steps / 2));
  std::vector<int> passes;
  Index end = step_;
  do {
    end += passes.emplace_back(next_pass(last - end));
  } while (end < last && end + next_pass(last - end) <= soft_end);
  return passes;
}

std::optional<Fault> Simulation::advance(Index last, Index steps) {
  const std::vector<int> passes = passes_towards(last, steps);
  settled_step_ = step_;
  recorder_.expect(std::max(observed_ ? step_ + 1 : step_, replay_until_ + 1),
                   std::accumulate(passes.begin(), passes.end(), step_), clock_);
  if (clock_.is_adaptive())
    device_.fill(Stream::compute, reductions_.data(), 0, reductions_.size());
  for (const int pass : passes) queue_pass(pass);
  return clock_.is_adaptive() ? settle_adaptive(first_fault()) : settle();
}

void Simulation::observe_now(Observer* observer) {
  if (observer != nullptr) {
    recorder_.expect(step_, *observer);
  } else if (!observed_) {
    recorder_.expect(step_, step_, clock_);
  }
  if (!recorder_.expects(step_)) return;
  observed_ = false;
  queue_pass(0);
  settle();
}

void Simulation::read_cells(std::span<const CellAddress> cells, const TakeCells& take) {
  const auto observer = observe_cells(context_, {}, cells, take);
  const Buffer record = device_.allocate(Space::host, observer->record_bytes());
  const PlaneRange planes =
      cells.empty() ? PlaneRange{} : PlaneRange{cells.front().z, cells.back().z + 1};
  domain_.comm().agree([&] {
    state_->store().show_device(domain_.owned().within(planes),
                                [&](const FieldViews& views, PlaneRange some) {
                                  observer->observe(step_, views, some, record.data());
                                });
  });
  device_.synchronize();
  domain_.comm().merge_on_root(record.bytes());
  observer->deliver(step_, record.data());
}

std::optional<Fault> Simulation::first_fault() {
  FaultKey mine = no_fault;
  device_.copy(Stream::compute, &mine, fault_key_.data(), sizeof mine);
  device_.synchronize();
  if (Timeline* timeline = executor_->timeline()) timeline->settle();
  const Index key = domain_.comm().min(static_cast<Index>(std::min<FaultKey>(mine, never)));
  if (key == never) return {};
  const Extent& n = problem_.grid.cells;
  const Index cell = fault_cell(key) % n.volume();
  const WordList& names = problem_.fault_names;
  return Fault{.step = settled_step_ + fault_step(key),
               .cell = {int(cell % n.x), int(cell / n.x % n.y), int(cell / n.area())},
               .field = names.empty() ? "" : names.at(fault_cell(key) / n.volume())};
}

std::optional<Fault> Simulation::settle() {
  std::optional<Fault> fault = first_fault();
  recorder_.deliver(fault ? fault->step : never);
  return fault;
}

// Joined over all ranks.
std::vector<StepReduction> Simulation::read_reductions(Index steps) {
  const MpiCommunicator& comm = domain_.comm();
  std::vector<StepReduction> all(steps * comm.size());
  if (steps == 0) return all;
  device_.copy(Stream::compute, &all[steps * comm.rank()], reductions_.data(),
               steps * Index{sizeof(StepReduction)});
  device_.synchronize();
  comm.merge(std::as_writable_bytes(std::span(all)));
  for (Index i = steps; i < std::ssize(all); ++i) all[i % steps].merge(all[i]);
  all.resize(steps);
  return all;
}

// Whatever comes first decides: a state too fast for the interval's step, or one not physical.
std::optional<Fault> Simulation::settle_adaptive(std::optional<Fault> fault) {
  const Index last_sound = fault ? fault->step - 1 : step_;
  const std::vector<StepReduction> reductions = read_reductions(last_sound - settled_step_);
  std::vector<double> rates(reductions.size());
  std::ranges::transform(reductions, rates.begin(), &StepReduction::rate);
  const std::optional<Index> too_fast = clock_.pause_needed(settled_step_, step_, rates);
  recorder_.deliver(too_fast.value_or(last_sound) + 1);

  if (too_fast) {
    fault = {*too_fast, {}, "signals became too fast for the time step"};
  } else if (!fault) {
    clock_.accept(settled_step_, rates);
    for (const StepReduction& reduction : reductions) model_.time_step_control->accept(reduction);
    return {};
  } else if (clock_.retry_from(last_sound)) {
    fault->setback = "the state was not physical";
  } else {
    return fault;
  }
  replay_until_ = too_fast.value_or(last_sound);
  device_.fill(Stream::compute, fault_key_.data(), 0xFF, fault_key_.size());
  device_.synchronize();
  return fault;
}

}  // namespace spillway
