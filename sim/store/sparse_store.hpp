// The items of one sparse field. They stay on the device, or live on the host and pass through a
// ring on the device with their planes.
#pragma once

#include "sim/store/plane_store.hpp"

namespace spillway {

class SparseStore {
 public:
  // Lists the items, so the model's geometry must be prepared.
  SparseStore(const StoreContext& context, FieldId id);

  [[nodiscard]] FieldId id() const { return id_; }
  [[nodiscard]] Index device_bytes() const { return on_device_.size(); }

  // Transfers must come in the order of the sweep.
  void fetch(const Transfer& transfer);
  void end_pass() { next_free_ = 0; }

  // The first of some planes whose items lie side by side on the device. The window numbers the
  // planes lower by `shift`.
  [[nodiscard]] PlaneRange first_run(PlaneRange planes, int shift) const;
  [[nodiscard]] SparseView view(PlaneRange run, int shift) const;

 private:
  [[nodiscard]] const Index& first_byte(int z) const { return first_byte_[z - stored_.begin]; }
  [[nodiscard]] Index bytes_in(int z) const { return first_byte(z + 1) - first_byte(z); }
  [[nodiscard]] int slot_of(int z) const { return wrap(z, static_cast<int>(places_.size())); }
  [[nodiscard]] Index ring_bytes() const;

  const StoreContext* context_;
  FieldId id_;
  PlaneRange stored_;
  std::vector<Index> first_byte_;
  Buffer on_device_, on_host_;
  std::vector<Index> places_;  // Where the plane in each slot of the window starts in the ring.
  Index next_free_ = 0;
};

}  // namespace spillway
