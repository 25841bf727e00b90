#include "sim/store/state.hpp"

#include "sim/store/stores.hpp"

namespace spillway {

State::State(const StoreContext& context)
    : context_(context), persistent_(context.problem.fields.persistent()), dense_(context_, true) {
  const Problem& problem = context.problem;
  // A list is freed on the host before the store takes most of the host's memory.
  list_sparse();
  store_ = make_store(context_);
  for (const FieldId id : problem.fields.of_kind(FieldKind::ends)) ends_.emplace_back(context_, id);
  for (const FieldId id : problem.fields.of_kind(FieldKind::scratch))
    scratch_.set(id,
                 context.allocate(buffers_, Space::scratch, id, context.slots(FieldKind::scratch)));
  const Sweep& sweep = context.sweep;
  const int slots = sweep.wraps_alone() ? sweep.wrap_slots(problem.step) : 0;
  for (const Stage& stage : problem.step.stages) {
    FieldViews& saved = wrap_planes_.emplace_back();
    for (const FieldId id : problem.dense_writes(stage))
      saved.set(id, context.allocate(buffers_, Space::scratch, id, slots));
  }
  context.device.synchronize();
}

void State::list_sparse() {
  sparse_.clear();
  for (const FieldId id : context_.problem.fields.of_kind(FieldKind::sparse))
    sparse_.emplace_back(context_, id);
}

Index State::device_bytes() const {
  Index bytes = store_->device_bytes() + total_bytes(buffers_);
  for (const EndStore& end : ends_) bytes += end.device_bytes();
  for (const SparseStore& list : sparse_) bytes += list.device_bytes();
  return bytes;
}

void State::fetch(const Transfer& transfer) {
  store_->fetch(transfer);
  for (SparseStore& list : sparse_) list.fetch(transfer);
}

void State::end_pass(int steps) {
  store_->end_pass(steps);
  for (SparseStore& list : sparse_) list.end_pass();
}

PlaneRange State::show_sparse(PlaneRange planes, int shift, FieldViews& views) const {
  for (const SparseStore& list : sparse_) planes = list.first_run(planes, shift);
  for (const SparseStore& list : sparse_) views.set(list.id(), list.view(planes, shift));
  return planes;
}

FieldViews State::views(int swaps_done) const {
  FieldViews views = scratch_;
  for (const FieldId id : persistent_) views.set(id, store_->windows()[id]);
  for (const EndStore& end : ends_) views.set(end.id(), end.view());
  if (swaps_done % 2 == 0) return views;
  for (const Swap& swap : context_.problem.step.swaps) views.swap(swap.current, swap.next);
  return views;
}

void State::read(PlaneRange planes, const PlaneVisitor& visitor) {
  visit(persistent_, planes, Intent::read, visitor);
}

void State::write(FieldKind kind, PlaneRange planes, const PlaneVisitor& visitor) {
  visit(context_.problem.fields.of_kind(kind), planes, Intent::write, visitor);
}

void State::visit(const FieldIds& fields, PlaneRange planes, Intent intent,
                  const PlaneVisitor& visitor) {
  if (fields.empty()) return;
  const int batch = BatchBuffer(context_, false).planes();
  for (int z = planes.begin; z < planes.end; z += batch) {
    if (progress_ && z > planes.begin) progress_(z);
    store_->visit(fields, planes.within({z, z + batch}), intent,
                  [&](const FieldViews& on_host, PlaneRange some) {
                    if (context_.problem.packing == nullptr) return visitor(on_host, some);
                    visit_unpacked(fields, on_host, some, intent, visitor);
                  });
  }
}

void State::visit_unpacked(const FieldIds& fields, const FieldViews& packed, PlaneRange planes,
                           Intent intent, const PlaneVisitor& visitor) {
  const Packing& packing = *context_.problem.packing;
  for (int z = planes.begin; z < planes.end; z += dense_.planes()) {
    const PlaneRange batch = planes.within({z, z + dense_.planes()});
    const FieldViews dense = dense_.from(z, fields);
    for (const FieldId id : fields) {
      if (intent == Intent::read) packing.unpack(id, packed[id], dense[id], batch);
    }
    visitor(dense, batch);
    for (const FieldId id : fields) {
      if (intent == Intent::write) packing.pack(id, dense[id], packed[id], batch);
    }
  }
}

}  // namespace spillway
