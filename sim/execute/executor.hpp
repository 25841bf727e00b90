// Runs a schedule on a device: on three CUDA streams, or at once on the CPU's threads.
#pragma once

#include "sim/comm/halo.hpp"
#include "sim/comm/gpu_lock.hpp"
#include "sim/store/pager.hpp"
#include "sim/execute/recorder.hpp"
#include "sim/model/solver.hpp"
#include "sim/execute/timeline.hpp"

namespace spillway {

// The solver's side data, on the device.
class SideTable {
 public:
  SideTable() = default;
  SideTable(Device& device, SideData data, PlaneRange stored);

  [[nodiscard]] SparseItems items(PlaneRange planes) const;
  [[nodiscard]] Index bytes() const { return items_.size(); }

 private:
  Buffer items_;
  std::vector<Index> first_item_;
  Index item_bytes_ = 0;
  int origin_ = 0;
};

class Executor {
 public:
  // All borrowed. `pager` is null outside unified mode, and the last two unless they are wanted.
  struct Parts {
    Device* device;
    Kernels* kernels;
    const Scheme* scheme;
    const Domain* domain;
    State* state;
    const SideTable* side;
    Halo* halo;
    Recorder* recorder;
    Pager* pager;
    Timeline* timeline;
    const GpuLock* turns;
  };

  struct Pass {
    const Schedule* schedule;
    Index first_step;     // The step that the state is at.
    bool observes_start;  // Else the pass before has done so.
    FaultLog fault;       // As of `first_step`.
    const Clock* clock;
    StepReduction* reductions;  // One for each step, or null.
  };

  // Without `overlap`, everything runs on the compute stream.
  Executor(const Parts& parts, Mode mode, bool overlap)
      : on_(parts), mode_(mode), overlap_(overlap) {}

  // Queues a pass. A resident one may still be running on return.
  void run(const Pass& pass);

  // Runs the operations in another order that their dependencies allow.
  void run(const Pass& pass, std::span<const int> order);

 private:
  [[nodiscard]] Stream lane_of(const Operation& operation) const;
  void perform(const Pass& pass, const Operation& operation, Stream stream);
  void dispatch(const Pass& pass, const Operation& operation, Stream stream);
  void copy_planes(Stream stream, const RingView& to, const RingView& from, PlaneRange planes) const;
  void copy_seam(Stream stream, const Rings& rings, const Operation& operation) const;
  void join_lanes();
  Event& event(std::size_t index);

  Parts on_;
  Mode mode_;
  bool overlap_;
  std::vector<std::unique_ptr<Event>> events_;
};

}  // namespace spillway
