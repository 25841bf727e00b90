// A set of equations: its kernels, and the values with which its fields start.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "sim/model/field_views.hpp"

namespace spillway {

// It knows nothing of where planes live, and of ranks only the planes that it is shown.
class Physics {
 public:
  virtual ~Physics() = default;

  // For the GPU, or for the CPU if `launcher` is null.
  [[nodiscard]] virtual std::unique_ptr<Kernels> kernels(Launcher* launcher) const = 0;

  // These fill planes in host memory, which may be ghosts. They may use all threads.
  virtual void write_constants(const FieldViews& /*views*/, PlaneRange /*planes*/) const {}
  virtual void write_initial_state(const FieldViews& views, PlaneRange planes) const = 0;

  // Zeroes the values that mean nothing, such as those in solids, before they are hashed or saved.
  virtual void clear_unused(const CellRun& /*cells*/) const {}

  // What to try when the solution diverges.
  [[nodiscard]] virtual std::string remedy() const = 0;
};

// Names one physics of a model. Its kernels sum each plane into a `Sums`.
template <class Sums>
struct PhysicsId {
  int index = -1;
};

// The kernels of each physics of a model, on one device.
using ModelKernels = std::vector<std::unique_ptr<Kernels>>;

// Steps can be fused only if no other physics comes between them.
inline int fusable_steps(const ModelKernels& kernels) {
  return kernels.size() == 1 ? kernels.front()->fused_steps() : 1;
}

}  // namespace spillway
