#include "sim/execute/executor.hpp"

#include <numeric>

namespace spillway {

SideTable::SideTable(Device& device, SideData data, PlaneRange stored)
    : items_(device.allocate(Space::device, std::ssize(data.items))),
      first_item_(std::move(data.first_item)),
      item_bytes_(data.item_bytes),
      origin_(stored.begin) {
  if (items_.size() > 0)
    device.copy(Stream::compute, items_.data(), data.items.data(), items_.size());
  device.synchronize();
}

SparseItems SideTable::items(PlaneRange planes) const {
  if (items_.size() == 0) return {};
  const Index first = first_item_[planes.begin - origin_];
  return {items_.data() + first * item_bytes_, first_item_[planes.end - origin_] - first};
}

void Executor::run(const Pass& pass) {
  std::vector<int> order(pass.schedule->operations.size());
  std::iota(order.begin(), order.end(), 0);
  run(pass, order);
}

void Executor::run(const Pass& pass, std::span<const int> order) {
  const std::vector<Operation>& operations = pass.schedule->operations;
  // A stream keeps its own order, so only a dependency between two streams needs an event.
  std::vector<Event*> done(operations.size());
  std::size_t events = 0;
  for (const Operation& operation : operations) {
    for (const int earlier : operation.after) {
      if (done[earlier] == nullptr && lane_of(operations[earlier]) != lane_of(operation)) {
        done[earlier] = &event(events++);
      }
    }
  }

  std::vector<std::array<bool, all_streams.size()>> awaited(operations.size());
  bool has_turn = on_.turns == nullptr;
  for (const int index : order) {
    const Stream stream = lane_of(operations[index]);
    if (stream == Stream::compute && !std::exchange(has_turn, true)) on_.turns->take();
    for (const int earlier : operations[index].after) {
      if (lane_of(operations[earlier]) != stream &&
          !std::exchange(awaited[earlier].at(static_cast<std::size_t>(stream)), true)) {
        done[earlier]->hold(stream);
      }
    }
    perform(pass, operations[index], stream);
    if (done[index] != nullptr) done[index]->record(stream);
  }

  if (!has_turn) on_.turns->take();
  if (on_.turns != nullptr) on_.turns->give();
  if (mode_ != Mode::resident) {
    on_.device->synchronize();
  } else if (overlap_) {
    join_lanes();
  }
  if (on_.pager != nullptr) on_.pager->end_pass();
  on_.state->end_pass(pass.schedule->steps);
}

Event& Executor::event(std::size_t index) {
  while (events_.size() <= index) events_.push_back(on_.device->event());
  return *events_[index];
}

void Executor::join_lanes() {
  for (const Stream from : all_streams) {
    Event& end = event(static_cast<std::size_t>(from));
    end.record(from);
    for (const Stream stream : all_streams) {
      if (stream != from) end.hold(stream);
    }
  }
}

Stream Executor::lane_of(const Operation& operation) const {
  const Action action = operation.action;
  if (!overlap_) return Stream::compute;
  if (action == Action::fetch || action == Action::finish_halo) return Stream::upload;
  if (action == Action::release) return Stream::download;
  // A streamed halo is done on the host before the call returns, and must not queue behind
  // releases.
  if (action == Action::start_halo) return mode_ == Mode::streamed ? Stream::upload : Stream::download;
  return Stream::compute;
}

void Executor::perform(const Pass& pass, const Operation& operation, Stream stream) {
  const Index step = pass.first_step + operation.steps_done;
  if (operation.action == Action::observe &&
      (!on_.recorder->expects(step) || (operation.steps_done == 0 && !pass.observes_start))) {
    return;
  }
  on_.device->push_range(name_of(operation.action));
  if (on_.timeline != nullptr) on_.timeline->begin(operation, stream, step);
  dispatch(pass, operation, stream);
  if (on_.timeline != nullptr) on_.timeline->end();
  on_.device->pop_range();
}

void Executor::dispatch(const Pass& pass, const Operation& operation, Stream stream) {
  const PlaneRange planes = operation.planes.shifted(operation.shift);
  const int ghosts = pass.schedule->ghosts;
  const PlaneRange all = on_.domain->owned().widened(ghosts).within(on_.domain->stored());
  Rings rings = on_.state->rings(operation.steps_done);
  for (RingView& ring : rings) ring.origin += operation.shift;
  const Index step = pass.first_step + operation.steps_done;
  if (on_.pager != nullptr) on_.pager->touch(kernel_accesses(*on_.scheme, operation, all));

  switch (operation.action) {
    case Action::start_halo:
      return on_.halo->start(operation.side, ghosts, on_.state->homes(FieldKind::state), stream);
    case Action::finish_halo:
      return on_.halo->finish(operation.side, ghosts, on_.state->homes(FieldKind::state), stream);
    case Action::fetch:
      if (on_.pager != nullptr) return on_.pager->fetch(planes, all);
      for (const int ring : on_.scheme->kept_rings()) {
        copy_planes(stream, rings.at(ring), on_.state->home(ring), planes);
      }
      return;
    case Action::level:
      return on_.kernels->advance(
          {.rings = rings,
           .planes = planes,
           .stage = operation.stage,
           .step = step + operation.steps,
           .side = on_.side->items(planes),
           .fault = {pass.fault.first, pass.fault.step + operation.steps_done + operation.steps},
           .time_step = pass.clock->length_of(step + 1),
           .reduction = {pass.reductions == nullptr ? nullptr : pass.reductions + operation.steps_done,
                     on_.domain->owned()},
           .steps = operation.steps});
    case Action::copy_back:
      for (const int ring : on_.scheme->rings_holding(FieldKind::state)) {
        const RingView to = on_.state->rings().at(ring);
        if (to.data != rings.at(ring).data) copy_planes(stream, to, rings.at(ring), planes);
      }
      return;
    case Action::observe:
      return on_.recorder->observe(step, rings, planes);
    case Action::release:
      if (on_.pager != nullptr) return on_.pager->release(planes, all);
      for (const int ring : on_.scheme->rings_holding(FieldKind::state)) {
        copy_planes(stream, on_.state->home(ring), rings.at(ring), planes);
      }
      return;
    case Action::save_seam:
    case Action::load_seam:
      return copy_seam(stream, rings, operation);
  }
}

void Executor::copy_seam(Stream stream, const Rings& rings, const Operation& operation) const {
  const std::vector<int>& written = on_.scheme->levels[operation.stage].writes;
  for (std::size_t i = 0; i < written.size(); ++i) {
    RingView from = rings.at(written[i]), to = on_.state->seams().at(i);
    to.origin = operation.planes.begin - operation.seam_slot;
    if (operation.action == Action::load_seam) std::swap(from, to);
    copy_planes(stream, to, from, operation.planes);
  }
}

// One copy for each stretch in which neither ring wraps round.
void Executor::copy_planes(Stream stream, const RingView& to, const RingView& from,
                           PlaneRange planes) const {
  for (int z = planes.begin; z < planes.end;) {
    const int count =
        std::min({planes.end - z, to.slots - to.slot_of(z), from.slots - from.slot_of(z)});
    on_.device->copy(stream, to.plane(z), from.plane(z), count * to.plane_bytes);
    z += count;
  }
}

}  // namespace spillway
