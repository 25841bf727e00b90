#include "sim/engine/simulation.hpp"

#include "kernels/common/plane_sums.hpp"

namespace spillway {

Simulation::Simulation(Solver& solver, const Domain& domain, Device& device, Kernels& kernels,
                       const Plan& plan, const Tuning& tuning)
    : solver_(&solver),
      problem_(&solver.problem()),
      domain_(domain),
      device_(&device),
      sweep_(plan.sweep),
      recorder_(device, domain.world()),
      instruments_{problem_, &device, &kernels, nullptr,
                   [this](PlaneRange planes) { return side_.items(planes); }} {
  domain.world().agree([&] { allocate(plan, tuning); });
  const Index plane_bytes = problem_->grid.cells.area() * problem_->scheme.cell_bytes(Holds::state);
  halo_ = sweep_.mode == Mode::streamed
              ? make_host_halo(domain)
              : make_staged_halo(domain, device, plane_bytes, tuning.try_ipc);
  // An exchange through the host needs both ranks at once, in mid-pass.
  if (!domain.world().any(!tuning.overlap || !device.is_gpu() || !halo_->host_sources().empty())) {
    turns_ = std::make_unique<Turns>(domain.world(), device);
  }
  // Alone and resident, a rank has nothing to overlap, and events would only slow its launches.
  const bool overlap =
      tuning.overlap && (sweep_.mode != Mode::resident || domain.world().size() > 1);
  executor_ = std::make_unique<Executor>(
      Executor::Parts{&device, &kernels, &problem_->scheme, &domain_, state_.get(), &side_,
                      halo_.get(), &recorder_, pager_.get(), timeline_.get(), turns_.get()},
      sweep_.mode, overlap);
  for (auto& observer : solver.observers(instruments_)) recorder_.add(std::move(observer));
}

void Simulation::allocate(const Plan& plan, const Tuning& tuning) {
  const PlaneRange stored = domain_.stored();
  side_ = SideTable(*device_, solver_->side_data(stored), stored);
  state_ = std::make_unique<State>(*device_, *problem_, domain_, plan, tuning.zero_copy);
  state_->write(Holds::constant, stored, [&](const Rings& rings, PlaneRange planes) {
    solver_->write_constants(rings, planes);
  });
  const Index planes = sweep_.slots(problem_->scheme, Holds::scratch, stored.size());
  sum_scratch_ = device_->allocate(
      Space::scratch, planes * sum_chunks(problem_->grid.cells.area()) * problem_->sum_bytes);
  instruments_.sum_scratch = sum_scratch_.data();
  fault_key_ = device_->allocate(Space::scratch, sizeof(FaultKey));
  device_->fill(Lane::compute, fault_key_.data(), 0xFF, fault_key_.size());
  if (sweep_.mode == Mode::unified) {
    pager_ = std::make_unique<Pager>(*device_, *state_, problem_->scheme, tuning.prefetch);
  }
  if (tuning.trace) timeline_ = std::make_unique<Timeline>(*device_);
  device_->synchronize();
}

Index Simulation::device_bytes() const {
  return state_->device_bytes() + side_.bytes() + sum_scratch_.size() + halo_->device_bytes();
}

void Simulation::start_afresh() {
  domain_.world().agree([&] {
    state_->write(Holds::state, domain_.owned(), [&](const Rings& rings, PlaneRange planes) {
      solver_->write_initial_state(rings, planes);
    });
  });
}

// Passes of nearly equal length, so that none is too short to hide its transfers.
int Simulation::next_pass(Index steps_left) const {
  const Index period = problem_->scheme.swaps_with_scratch() ? 2 : 1;
  const Index even = divide_up(steps_left, divide_up<Index>(steps_left, sweep_.depth));
  return static_cast<int>(std::min<Index>({round_up(even, period), sweep_.depth, steps_left}));
}

void Simulation::queue_pass(int steps, const Order& order) {
  auto found = schedules_.find(steps);
  if (found == schedules_.end()) {
    if (schedules_.size() >= 8) schedules_.clear();
    found = schedules_
                .emplace(steps, make_schedule(problem_->scheme, sweep_, domain_.partition(),
                                              domain_.world().rank(), steps))
                .first;
  }
  const Executor::Pass pass{
      &found->second,
      step_,
      !std::exchange(observed_, true),
      {reinterpret_cast<FaultKey*>(fault_key_.data()), step_ - settled_step_}};
  if (order) {
    executor_->run(pass, order(found->second));
  } else {
    executor_->run(pass);
  }
  step_ += steps;
}

std::optional<Fault> Simulation::advance(Index last, Index steps) {
  const Index soft_end = recorder_.reach(step_, step_ + std::min(steps, max_fault_steps / 2));
  std::vector<int> passes;
  Index end = step_;
  do {
    end += passes.emplace_back(next_pass(last - end));
  } while (end < last && end + next_pass(last - end) <= soft_end);

  settled_step_ = step_;
  recorder_.expect(observed_ ? step_ + 1 : step_, end);
  for (const int pass : passes) queue_pass(pass);
  return settle();
}

void Simulation::observe_now(Observer* observer) {
  if (observer != nullptr) {
    recorder_.expect(step_, *observer);
  } else if (!observed_) {
    recorder_.expect(step_, step_);
  }
  if (!recorder_.expects(step_)) return;
  observed_ = false;
  queue_pass(0);
  settle();
}

void Simulation::read_cells(std::span<const CellAddress> cells, const CellDelivery& delivery) {
  const auto observer = observe_cells(instruments_, {}, cells, delivery);
  const Buffer record = device_->allocate(Space::host, observer->record_bytes());
  // The device can reach the state wherever it lives.
  Rings homes;
  for (const int ring : problem_->scheme.kept_rings()) homes.at(ring) = state_->home(ring);
  observer->observe(homes, domain_.owned(), record.data());
  device_->synchronize();
  domain_.world().merge(record.bytes());
  observer->deliver(step_, record.bytes());
}

std::optional<Fault> Simulation::settle() {
  FaultKey mine = no_fault;
  device_->copy(Lane::compute, &mine, fault_key_.data(), sizeof mine);
  device_->synchronize();
  if (timeline_) timeline_->settle();
  const Index key = domain_.world().min(static_cast<Index>(std::min<FaultKey>(mine, never)));
  if (key == never) {
    recorder_.deliver(never);
    return {};
  }
  const Extent& n = problem_->grid.cells;
  const Index cell = fault_cell(key);
  const Fault fault{settled_step_ + fault_step(key),
                    {int(cell % n.x), int(cell / n.x % n.y), int(cell / n.area())}};
  recorder_.deliver(fault.step);
  return fault;
}

}  // namespace spillway
