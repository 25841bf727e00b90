// The resident mode: every plane is in memory that kernels address directly.
#pragma once

#include "sim/store/plane_store.hpp"

namespace spillway {

class DeviceStore : public PlaneStore {
 public:
  explicit DeviceStore(const StoreContext& context);

  [[nodiscard]] const FieldViews& windows() const final { return views_; }
  [[nodiscard]] Index device_bytes() const override;

  void end_pass(int steps) override;
  void visit(const FieldIds& fields, PlaneRange planes, Intent intent,
             const PlaneVisitor& visitor) final;
  void show_device(PlaneRange planes, const PlaneVisitor& visitor) final {
    visitor(views_, planes);
  }
  [[nodiscard]] std::unique_ptr<Halo> make_halo() final;

 protected:
  // For a store that allocates its planes in another way, and sets `views_` itself.
  struct Unallocated {};
  DeviceStore(const StoreContext& context, Unallocated /*tag*/)
      : context_(context), staging_(context, false) {}

  const StoreContext& context_;
  FieldViews views_;

 private:
  std::vector<Buffer> buffers_;
  BatchBuffer staging_;
};

}  // namespace spillway
