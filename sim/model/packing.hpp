// For a model that stores only some of a plane's cells. Kernels, transfers and halos see packed
// planes. Files and hashes see dense ones, and so do not depend on the choice.
#pragma once

#include "kernels/common/ring.hpp"
#include "sim/model/field.hpp"

namespace spillway {

class Packing {
 public:
  virtual ~Packing() = default;

  // Both work in host memory, and may use all threads.
  virtual void pack(FieldId field, const RingView& dense, const RingView& packed,
                    PlaneRange planes) const = 0;
  virtual void unpack(FieldId field, const RingView& packed, const RingView& dense,
                      PlaneRange planes) const = 0;

  // A packed plane of a constant field on which kernels can be timed, before any has been read.
  [[nodiscard]] virtual std::vector<std::byte> trial_plane() const = 0;
};

}  // namespace spillway
