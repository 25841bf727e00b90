#include "sim/store/pager.hpp"

namespace spillway {

Pager::Pager(Device& device, State& state, const Scheme& scheme, Prefetch policy)
    : device_(&device),
      state_(&state),
      memory_(state.managed()),
      scheme_(&scheme),
      policy_(policy) {}

// A block that two slabs share arrives with the first of them and leaves with the second.
ManagedMemory::Range Pager::blocks(int ring, PlaneRange planes, Round begin, Round end) const {
  const RingView& home = state_->home(ring);
  const auto edge = [&](int z, Round round) {
    const Index at = (z - home.origin) * home.plane_bytes;
    const Index rounded = round == Round::up ? round_up(at, managed_block_bytes)
                                             : at / managed_block_bytes * managed_block_bytes;
    return home.data + std::min(rounded, home.slots * home.plane_bytes);
  };
  return {edge(planes.begin, begin), edge(planes.end, end)};
}

void Pager::fetch(PlaneRange planes, PlaneRange pass) {
  // Even a read would copy a page that is marked read-only, and nothing would drop the copy.
  if (policy_ == Prefetch::none) return;
  // Set-up has written the constants by now, and nothing will write them again.
  if (!std::exchange(advised_, true)) {
    for (const RingView& home : state_->homes(FieldKind::constant)) {
      memory_->mark_read_only({home.data, std::size_t(home.slots * home.plane_bytes)});
    }
  }
  const bool first = planes.begin == pass.begin;
  if (policy_ == Prefetch::whole && !first) return;
  // This fetch waits for the release before last in any case, so the host loses nothing by waiting.
  drop_duplicates(1);
  for (const int ring : scheme_->kept_rings()) {
    const auto range = blocks(ring, policy_ == Prefetch::whole ? pass : planes,
                              first ? Round::down : Round::up, Round::up);
    if (!range.empty()) memory_->prefetch(range);
  }
}

void Pager::release(PlaneRange planes, PlaneRange pass) {
  if (policy_ != Prefetch::progressive) return;
  Retired retired;
  for (const int ring : scheme_->kept_rings()) {
    const auto range =
        blocks(ring, planes, Round::down, planes.end == pass.end ? Round::up : Round::down);
    if (range.empty()) continue;
    if (scheme_->rings[ring].holds == FieldKind::constant) {
      retired.ranges.push_back(range);
    } else {
      memory_->evict(range);
    }
  }
  if (!retired.ranges.empty()) {
    retired.unused = device_->event();
    retired.unused->record(Stream::download);
  }
  retired_.push_back(std::move(retired));
}

void Pager::drop_duplicates(std::size_t keep) {
  for (; retired_.size() > keep; retired_.pop_front()) {
    if (retired_.front().unused) retired_.front().unused->wait();
    for (const auto range : retired_.front().ranges) memory_->drop_duplicates(range);
  }
}

void Pager::touch(const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (scheme_->rings[access.ring].holds == FieldKind::scratch) continue;
    memory_->touch(plane_bytes(state_->home(access.ring), access.planes), access.writes);
  }
}

}  // namespace spillway
