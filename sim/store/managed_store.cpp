#include "sim/store/managed_store.hpp"

namespace spillway {

ManagedStore::ManagedStore(const StoreContext& context)
    : DeviceStore(context, Unallocated{}),
      memory_(context.device.managed_memory(context.window_bytes)),
      policy_(context.sweep.store.prefetch) {
  const PlaneRange stored = context.domain.stored();
  for (const FieldId id : context.problem.fields.persistent()) {
    const Index plane_bytes = context.problem.plane_bytes(id);
    std::byte* data = pages_.emplace_back(memory_->allocate(stored.size() * plane_bytes)).data();
    views_.set(id, RingView{data, plane_bytes, std::max(stored.size(), 1), stored.begin});
  }
}

// A block that two slabs share arrives with the first of them and leaves with the second.
ManagedMemory::Range ManagedStore::blocks(FieldId id, PlaneRange planes, Round begin,
                                          Round end) const {
  const RingView& home = views_[id];
  const auto edge = [&](int z, Round round) {
    const Index at = (z - home.origin) * home.plane_bytes;
    const Index rounded = round == Round::up ? round_up(at, managed_block_bytes)
                                             : at / managed_block_bytes * managed_block_bytes;
    return home.data + std::min(rounded, home.slots * home.plane_bytes);
  };
  return {edge(planes.begin, begin), edge(planes.end, end)};
}

void ManagedStore::fetch(const Transfer& transfer) {
  // Even a read would copy a page that is marked read-only, and nothing would drop the copy.
  if (policy_ == Prefetch::none) return;
  const FieldSet& fields = context_.problem.fields;
  // Set-up has written the constants by now, and nothing will write them again.
  if (!std::exchange(advised_, true)) {
    for (const FieldId id : fields.of_kind(FieldKind::constant))
      memory_->mark_read_only(plane_bytes(views_[id], context_.domain.stored()));
  }
  const bool first = transfer.planes.begin == transfer.pass.begin;
  if (policy_ == Prefetch::whole && !first) return;
  // This fetch waits for the release before last in any case, so the host loses nothing by waiting.
  drop_duplicates(1);
  for (const FieldId id : fields.persistent()) {
    const auto range = blocks(id, policy_ == Prefetch::whole ? transfer.pass : transfer.planes,
                              first ? Round::down : Round::up, Round::up);
    if (!range.empty()) memory_->prefetch(range);
  }
}

void ManagedStore::release(const Transfer& transfer) {
  if (policy_ != Prefetch::progressive) return;
  const FieldSet& fields = context_.problem.fields;
  const bool last = transfer.planes.end == transfer.pass.end;
  Retired retired;
  for (const FieldId id : fields.persistent()) {
    const auto range = blocks(id, transfer.planes, Round::down, last ? Round::up : Round::down);
    if (range.empty()) continue;
    if (fields[id].kind == FieldKind::constant) {
      retired.ranges.push_back(range);
    } else {
      memory_->evict(range);
    }
  }
  if (!retired.ranges.empty()) {
    retired.unused = context_.device.event();
    retired.unused->record(Stream::download);
  }
  retired_.push_back(std::move(retired));
}

void ManagedStore::end_pass(int steps) {
  drop_duplicates(0);
  DeviceStore::end_pass(steps);
}

void ManagedStore::drop_duplicates(std::size_t keep) {
  for (; retired_.size() > keep; retired_.pop_front()) {
    if (retired_.front().unused) retired_.front().unused->wait();
    for (const auto range : retired_.front().ranges) memory_->drop_duplicates(range);
  }
}

void ManagedStore::touch(FieldId field, PlaneRange planes, Intent intent) {
  if (context_.problem.fields[field].is_persistent())
    memory_->touch(plane_bytes(views_[field], planes), intent == Intent::write);
}

}  // namespace spillway
