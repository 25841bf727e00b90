// Owns a rank's rings, wherever the memory mode puts them.
#pragma once

#include "kernels/common/kernels.hpp"
#include "sim/comm/domain.hpp"
#include "sim/device/device.hpp"
#include "sim/plan/planner.hpp"

namespace spillway {

class State {
 public:
  using Visitor = std::function<void(const Rings& on_host, PlaneRange planes)>;

  // With `zero_copy`, a resident state lies in pinned host memory: the benchmarks' baseline.
  State(Device& device, const Problem& problem, const Domain& domain, const Plan& plan,
        bool zero_copy);

  // What kernels see after some steps of a pass.
  [[nodiscard]] Rings rings(int steps_done = 0) const;

  // Where a kept ring's planes lie between passes. Unless the mode is `streamed`, the ring itself.
  [[nodiscard]] const RingView& home(int ring) const { return homes_.at(ring); }
  [[nodiscard]] std::vector<RingView> homes(FieldKind holds) const;

  // For a joined sweep: one for each ring that a level writes.
  [[nodiscard]] const std::vector<RingView>& seams() const { return seams_; }

  // In place, two state rings that swap have traded places after an odd pass.
  void end_pass(int steps);

  // These show the host a few planes at a time, so the state is never copied whole. The device
  // must be idle. `read` shows every kept ring.
  void read(PlaneRange planes, const Visitor& visit);
  void write(FieldKind holds, PlaneRange planes, const Visitor& visit);

  // Has both report the first plane of each batch after the first.
  void on_progress(std::function<void(int z)> report) { progress_ = std::move(report); }

  [[nodiscard]] ManagedMemory* managed() const { return managed_.get(); }
  [[nodiscard]] Index device_bytes() const { return device_bytes_; }

 private:
  RingView allocate(Space space, Index plane_bytes, int slots);
  void visit_batches(const std::vector<int>& rings, PlaneRange planes, bool writing,
                     const Visitor& visit);

  void show(const std::vector<int>& rings, const Rings& on_host, PlaneRange planes, bool writing,
            const Visitor& visit);

  Device* device_;
  const Problem* problem_;
  const Scheme* scheme_;
  Mode mode_;
  bool host_reaches_homes_;
  PlaneRange stored_;
  std::unique_ptr<ManagedMemory> managed_;
  std::vector<Buffer> buffers_;
  Buffer staging_, dense_;
  Rings rings_, homes_;
  std::vector<RingView> seams_;
  Index device_bytes_ = 0;
  std::function<void(int)> progress_;
};

}  // namespace spillway
