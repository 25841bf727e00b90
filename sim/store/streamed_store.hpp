// The streamed mode: planes are copied through a window on the device. They live in pinned host
// memory, and if that is short, also in the rest of the device and on disk.
#pragma once

#include "sim/comm/shared_pages.hpp"
#include "sim/store/spilled_planes.hpp"

namespace spillway {

class StreamedStore final : public PlaneStore {
 public:
  explicit StreamedStore(const StoreContext& context);

  [[nodiscard]] const FieldViews& windows() const override { return windows_; }
  [[nodiscard]] Index device_bytes() const override { return total_bytes(device_buffers_); }

  void fetch(const Transfer& transfer) override;
  void release(const Transfer& transfer) override;
  void end_pass(int steps) override;

  void visit(const FieldIds& fields, PlaneRange planes, Intent intent,
             const PlaneVisitor& visitor) override;
  void show_device(PlaneRange planes, const PlaneVisitor& visitor) override;

  [[nodiscard]] std::unique_ptr<Halo> make_halo() override;

 private:
  void share_edges();
  [[nodiscard]] std::vector<RingView> state_at(int z) const;

  // The parts of the runs that lie in `planes`.
  [[nodiscard]] std::vector<HomeRun> runs_in(PlaneRange planes) const;
  // Of a run in memory.
  [[nodiscard]] FieldViews views_of(const HomeRun& run) const;

  // These queue copies between the homes and `other`.
  void read(const FieldIds& fields, PlaneRange planes, const FieldViews& other, Stream stream);
  void write(FieldKind kind, PlaneRange planes, const FieldViews& other, Stream stream);

  const StoreContext& context_;
  std::vector<HomeRun> runs_;
  std::vector<Buffer> device_buffers_, host_buffers_;
  FieldViews windows_, on_device_, on_host_;
  std::optional<SpilledPlanes> on_disk_;
  // With seams, the state of the top planes lives in these pages, where the rank above takes it for
  // its low ghosts.
  std::optional<SharedPages> edges_;
  std::vector<std::pair<PlaneRange, std::byte*>> shared_;
  BatchBuffer staging_;
};

}  // namespace spillway
