#include "sim/store/device_store.hpp"

namespace spillway {

DeviceStore::DeviceStore(const StoreContext& context) : DeviceStore(context, Unallocated{}) {
  const Space space = context.options.zero_copy ? Space::host : Space::device;
  for (const FieldId id : context.problem.fields.persistent())
    views_.set(id, context.allocate(buffers_, space, id, context.domain.stored().size()));
}

Index DeviceStore::device_bytes() const {
  return context_.options.zero_copy ? 0 : total_bytes(buffers_);
}

// Two state fields that swap have traded places after an odd pass.
void DeviceStore::end_pass(int steps) {
  const StepSpec& step = context_.problem.step;
  for (const Swap& swap : step.swaps) {
    if (step.last_holder(swap.current, steps) == swap.next) views_.swap(swap.current, swap.next);
  }
}

void DeviceStore::visit(const FieldIds& fields, PlaneRange planes, Intent intent,
                        const PlaneVisitor& visitor) {
  Device& device = context_.device;
  if (!device.is_gpu() || context_.options.zero_copy) return visitor(views_, planes);
  const FieldViews staged = staging_.from(planes.begin, fields);
  const auto show = [&](PlaneRange some) { visitor(staged, some); };
  if (intent == Intent::read) {
    for (const FieldId id : fields)
      copy_planes(device, Stream::compute, staged[id], views_[id], planes);
    device.synchronize();
    return show(planes);
  }
  fill_and_send(context_.problem.fields[fields.front()].kind, planes, show, [&](PlaneRange some) {
    for (const FieldId id : fields)
      copy_planes(device, Stream::compute, views_[id], staged[id], some);
  });
  device.synchronize();
}

std::unique_ptr<Halo> DeviceStore::make_halo() {
  return make_staged_halo(context_.domain, context_.device,
                          context_.problem.plane_bytes(FieldKind::state), context_.options.halo);
}

}  // namespace spillway
