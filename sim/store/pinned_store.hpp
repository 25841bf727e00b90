// The streamed mode: planes live in pinned host memory, and are copied through a window on the
// device.
#pragma once

#include "sim/store/plane_store.hpp"

namespace spillway {

class PinnedStore final : public PlaneStore {
 public:
  explicit PinnedStore(const StoreContext& context) : context_(context) {
    for (const FieldId id : context.problem.fields.persistent()) {
      const int slots = context.slots(context.problem.fields[id].kind);
      windows_.set(id, context.allocate(on_device_, Space::device, id, slots));
      homes_.set(id, context.allocate(on_host_, Space::host, id, context.domain.stored().size()));
    }
  }

  [[nodiscard]] const FieldViews& windows() const override { return windows_; }
  [[nodiscard]] const FieldViews& homes() const override { return homes_; }
  [[nodiscard]] Index device_bytes() const override { return total_bytes(on_device_); }

  void fetch(const Transfer& transfer) override {
    for (const FieldId id : context_.problem.fields.persistent()) {
      RingView window = windows_[id];
      window.origin += transfer.shift;
      copy_planes(context_.device, transfer.stream, window, homes_[id], transfer.planes);
    }
  }

  void release(const Transfer& transfer) override {
    for (const FieldId id : context_.problem.fields.of_kind(FieldKind::state)) {
      const FieldId holder = context_.problem.step.last_holder(id, transfer.steps_done);
      copy_planes(context_.device, transfer.stream, homes_[id], windows_[holder], transfer.planes);
    }
  }

  void visit(const FieldIds& /*fields*/, PlaneRange planes, Intent /*intent*/,
             const PlaneVisitor& visitor) override {
    visitor(homes_, planes);
  }

  [[nodiscard]] std::unique_ptr<Halo> make_halo() const override {
    return make_host_halo(context_.domain);
  }

 private:
  const StoreContext& context_;
  std::vector<Buffer> on_device_, on_host_;
  FieldViews windows_, homes_;
};

}  // namespace spillway
