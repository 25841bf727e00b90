#include "sim/execute/executor.hpp"

#include <numeric>

namespace spillway {

Executor::Executor(State& state, const ModelKernels& kernels, Recorder& recorder)
    : state_(state),
      kernels_(kernels),
      recorder_(recorder),
      device_(state.context().device),
      problem_(state.context().problem),
      domain_(state.context().domain),
      traits_(state.context().sweep.store),
      // A lone rank with no window has nothing to overlap, and events would only slow its launches.
      overlap_(state.context().options.overlap &&
               (traits_.has_window || domain_.comm().size() > 1)),
      halo_(state.store().make_halo()) {
  // An exchange of messages needs both ranks at once, in mid-pass.
  if (!domain_.comm().any(!overlap_ || !device_.is_gpu() || halo_->finishes_together()))
    gpu_lock_.emplace(domain_.comm(), device_);
  if (state.context().sweep.has_seams) seams_.emplace(state.context());
  if (state.context().options.trace) timeline_ = std::make_unique<Timeline>(device_);
}

void Executor::run(const Pass& pass, std::span<const int> order) {
  const std::vector<Operation>& operations = pass.schedule.operations;
  // A stream keeps its own order, so only a dependency between two streams needs an event.
  std::vector<Event*> done(operations.size());
  std::size_t events = 0;
  for (const Operation& operation : operations) {
    for (const int earlier : operation.after) {
      if (done[earlier] == nullptr && stream_of(operations[earlier]) != stream_of(operation)) {
        done[earlier] = &event(events++);
      }
    }
  }

  std::vector<std::array<bool, all_streams.size()>> awaited(operations.size());
  bool is_locked = !gpu_lock_;
  const auto work_of = [](const Operation& o) {
    return o.action == Action::stage ? Index{o.steps} * o.planes.size() : 0;
  };
  const Index all_work =
      std::transform_reduce(operations.begin(), operations.end(), Index{0}, std::plus{}, work_of);
  Index work = 0;
  for (const int index : order) {
    const Stream stream = stream_of(operations[index]);
    if (stream == Stream::compute && !std::exchange(is_locked, true)) gpu_lock_->lock();
    for (const int earlier : operations[index].after) {
      if (stream_of(operations[earlier]) != stream &&
          !std::exchange(awaited[earlier].at(static_cast<std::size_t>(stream)), true)) {
        done[earlier]->hold(stream);
      }
    }
    perform(pass, operations[index], stream);
    if (done[index] != nullptr) done[index]->record(stream);
    work += work_of(operations[index]);
    if (progress_ && work > 0 && operations[index].action == Action::fetch) {
      progress_(static_cast<double>(pass.first_step) +
                pass.schedule.steps * static_cast<double>(work) / static_cast<double>(all_work));
    }
  }

  if (!is_locked) gpu_lock_->lock();
  if (gpu_lock_) gpu_lock_->unlock();
  if (traits_.has_window) {
    device_.synchronize();
  } else if (overlap_) {
    join_streams();
  }
  state_.end_pass(pass.schedule.steps);
}

Event& Executor::event(std::size_t index) {
  while (events_.size() <= index) events_.push_back(device_.event());
  return *events_[index];
}

void Executor::join_streams() {
  for (const Stream from : all_streams) {
    Event& end = event(static_cast<std::size_t>(from));
    end.record(from);
    for (const Stream stream : all_streams) {
      if (stream != from) end.hold(stream);
    }
  }
}

Stream Executor::stream_of(const Operation& operation) const {
  const Action action = operation.action;
  if (!overlap_) return Stream::compute;
  if (action == Action::fetch || action == Action::finish_halo || action == Action::pass_seams)
    return Stream::upload;
  if (action == Action::release || action == Action::pack_seams) return Stream::download;
  if (seams_ && action == Action::save_wrap) return Stream::download;
  if (seams_ && action == Action::load_wrap) return Stream::upload;
  // Homes on the host exchange their halo before the call returns, and that must not queue behind
  // the releases.
  if (action == Action::start_halo)
    return traits_.window_is_copy ? Stream::upload : Stream::download;
  return Stream::compute;
}

void Executor::perform(const Pass& pass, const Operation& operation, Stream stream) {
  const Index step = pass.first_step + operation.steps_done;
  if (operation.action == Action::observe &&
      (!recorder_.expects(step) || (operation.steps_done == 0 && !pass.observes_start))) {
    return;
  }
  device_.push_range(name_of(operation.action));
  if (timeline_) timeline_->begin(operation, stream, step);
  dispatch(pass, operation, stream);
  if (timeline_) timeline_->end();
  device_.pop_range();
}

void Executor::dispatch(const Pass& pass, const Operation& operation, Stream stream) {
  PlaneStore& store = state_.store();
  const int ghosts = pass.schedule.ghosts;
  const Transfer transfer{operation.planes.shifted(operation.shift),
                          operation.shift,
                          domain_.owned().widened(ghosts).within(domain_.stored()),
                          operation.steps_done,
                          stream,
                          pass.schedule.wraps};
  FieldViews views = state_.views(operation.swaps_done);
  views.renumber(operation.shift);
  if (store.follows_accesses()) {
    for (const Access& access : kernel_accesses(problem_, operation, transfer.pass))
      store.touch(access.field, access.planes, access.writes ? Intent::write : Intent::read);
  }

  switch (operation.action) {
    case Action::start_halo:
      return halo_->start(operation.side, ghosts, state_windows(), stream);
    case Action::finish_halo:
      return halo_->finish(operation.side, ghosts, state_windows(), stream);
    case Action::fetch:
      return state_.fetch(transfer);
    case Action::stage:
    case Action::observe:
      return launch(pass, operation, views);
    case Action::copy_back:
      for (const Swap& swap : problem_.step.scratch_swaps)
        copy_planes(device_, stream, views[swap.next], views[swap.current], transfer.planes);
      return;
    case Action::release:
      return store.release(transfer);
    case Action::save_wrap:
    case Action::load_wrap:
      return copy_wrap_planes(operation, views, stream);
    case Action::pack_seams:
    case Action::pass_seams:
      if (!seams_) return;
      return operation.action == Action::pack_seams ? seams_->mark_saved(stream)
                                                    : seams_->pass(operation.planes);
  }
}

void Executor::launch(const Pass& pass, const Operation& operation, FieldViews& views) const {
  for (PlaneRange left = operation.planes.shifted(operation.shift); !left.empty();) {
    const PlaneRange planes = state_.show_sparse(left, operation.shift, views);
    if (operation.action == Action::stage) {
      advance(pass, operation, planes, views);
    } else {
      recorder_.observe(pass.first_step + operation.steps_done, views, planes);
    }
    left.begin = planes.end;
  }
}

void Executor::advance(const Pass& pass, const Operation& operation, PlaneRange planes,
                       const FieldViews& views) const {
  const Index step = pass.first_step + operation.steps_done;
  for (const StageCall& call : problem_.step.stages[operation.stage].calls) {
    const Binding& binding = problem_.step.bindings[call.physics];
    kernels_[call.physics]->advance(
        {.rings = binding.bind(views),
         .planes = planes,
         .stage = call.index,
         .step = step + operation.steps,
         .items = views.raw_items(binding.sparse, planes),
         .fault = {pass.fault.first, pass.fault.step + operation.steps_done + operation.steps},
         .time = pass.clock.time_at(step),
         .time_step = pass.clock.length_of(step + 1),
         .reduction = {pass.reductions == nullptr ? nullptr
                                                  : pass.reductions + operation.steps_done,
                       pass.schedule.wraps ? planes : domain_.owned()},
         .steps = operation.steps});
  }
}

void Executor::copy_wrap_planes(const Operation& operation, const FieldViews& views,
                                Stream stream) const {
  const bool loads = operation.action == Action::load_wrap;
  const FieldViews& kept =
      seams_ ? seams_->planes(operation.stage, loads) : state_.wrap_planes(operation.stage);
  for (const FieldId id : problem_.dense_writes(problem_.step.stages[operation.stage])) {
    RingView from = views[id], to = kept[id];
    to.origin = operation.planes.begin - operation.wrap_slot;
    if (loads) std::swap(from, to);
    copy_planes(device_, stream, to, from, operation.planes);
  }
}

std::vector<RingView> Executor::state_windows() const {
  std::vector<RingView> windows;
  for (const FieldId id : problem_.fields.of_kind(FieldKind::state))
    windows.push_back(state_.store().windows()[id]);
  return windows;
}

}  // namespace spillway
