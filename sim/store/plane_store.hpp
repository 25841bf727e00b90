// The place where a rank's state and constants live, and the way to and from the device.
#pragma once

#include "sim/comm/halo.hpp"
#include "sim/model/options.hpp"
#include "sim/schedule/sweep.hpp"

namespace spillway {

// What a store is made for. All of it outlives the store.
struct StoreContext {
  Device& device;
  const Problem& problem;
  const Domain& domain;
  const Sweep& sweep;
  const ExecutionOptions& options;
  Index window_bytes;  // The plan's allowance for pages on the device.

  [[nodiscard]] int slots(FieldKind kind) const {
    return sweep.slots(problem.step, kind, domain.stored().size());
  }

  // Adds a ring for a field to `buffers`. Its first slot is for the first stored plane.
  RingView allocate(std::vector<Buffer>& buffers, Space space, FieldId id, int slots) const;
};

// Planes that enter or leave the window.
struct Transfer {
  PlaneRange planes;  // As their home numbers them.
  int shift;          // The window numbers them lower by this much.
  PlaneRange pass;    // All the planes that the pass touches.
  int steps_done;
  Stream stream;
  bool wraps;  // Whether this pass does; see `Sweep::wraps`.
};

enum class Intent : std::uint8_t { read, write };

class PlaneStore {
 public:
  virtual ~PlaneStore() = default;

  // What kernels see at the start of a pass.
  [[nodiscard]] virtual const FieldViews& windows() const = 0;
  [[nodiscard]] virtual Index device_bytes() const = 0;

  // These queue their work. The schedule has them only if the store has a window.
  virtual void fetch(const Transfer& /*transfer*/) {}
  virtual void release(const Transfer& /*transfer*/) {}
  // The device is idle by now if the store has a window. Collective.
  virtual void end_pass(int /*steps*/) {}

  // Shows the host one batch of planes, for set-up and files. The device must be idle.
  virtual void visit(const FieldIds& fields, PlaneRange planes, Intent intent,
                     const PlaneVisitor& visitor) = 0;

  // Shows the persistent fields where the device can reach them, if slowly. The visitor may queue
  // work on the compute stream, and the caller must wait for that.
  virtual void show_device(PlaneRange planes, const PlaneVisitor& visitor) = 0;

  // What refreshes the ghost planes between passes. It is made once, before the state is first
  // written. Collective.
  [[nodiscard]] virtual std::unique_ptr<Halo> make_halo() = 0;

  // For a store that follows which pages kernels touch.
  [[nodiscard]] virtual bool follows_accesses() const { return false; }
  virtual void touch(FieldId /*field*/, PlaneRange /*planes*/, Intent /*intent*/) {}
  [[nodiscard]] virtual std::optional<Residency> residency() const { return {}; }
};

// Queues one copy for each run of planes in which neither ring wraps round.
void copy_planes(Device& device, Stream stream, const RingView& to, const RingView& from,
                 PlaneRange planes);

// Has `fill` write a batch, and `send` queue its copies. The state goes in three parts, so that one
// is copied while the next is filled. Constants go whole, since some read the planes around theirs.
void fill_and_send(FieldKind kind, PlaneRange planes, const std::function<void(PlaneRange)>& fill,
                   const std::function<void(PlaneRange)>& send);

// The host is shown planes in batches of about this size.
constexpr Index batch_bytes = Index{256} << 20;

// A rank that is short of host memory takes no more than a slab.
inline int batch_planes(const Sweep& sweep, int stored, Index plane_bytes) {
  const int most = sweep.homes.elsewhere() > 0 ? std::min(stored, sweep.slab) : stored;
  return static_cast<int>(std::max<Index>(1, std::min<Index>(batch_bytes / plane_bytes, most)));
}

// Lays a batch of planes out in a host buffer, which is allocated at first use.
class BatchBuffer {
 public:
  // With `dense`, planes that the problem packs have room for all their cells.
  BatchBuffer(const StoreContext& context, bool dense);

  [[nodiscard]] int planes() const { return planes_; }
  FieldViews from(int z, const FieldIds& fields);

 private:
  [[nodiscard]] Index plane_bytes(FieldId id) const;

  const StoreContext* context_;
  bool dense_;
  int planes_ = 0;
  Index bytes_ = 0;
  Buffer buffer_;
};

}  // namespace spillway
