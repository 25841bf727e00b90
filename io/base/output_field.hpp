// The arrays of a snapshot.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/base/value_type.hpp"
#include "kernels/common/extent.hpp"

namespace spillway {

struct OutputField {
  std::string name;
  int components = 1;
  std::string unit;
  ValueType type = ValueType::f32;
  Index first_step = 0;  // Files of earlier steps leave it out, since it has no values yet.

  // A field of the user's own equations says where and when its samples lie.
  struct Sampling {
    std::string at;   // The axes along which they lie on the cells' low faces.
    double lead = 0;  // How far they are ahead of the step's time.
  };
  std::optional<Sampling> sampling;

  [[nodiscard]] Index cell_bytes() const { return Index{components} * size_of(type); }
};

// The planes that wait to be written, if they lie across the user's x or y.
constexpr Index output_batch_bytes = Index{256} << 20;

// ParaView fails on an axis with one point, so such an axis is written twice.
inline Extent snapshot_points(Extent n) {
  return {std::max(n.x, 2), std::max(n.y, 2), std::max(n.z, 2)};
}

inline Index snapshot_bytes(Extent cells, const std::vector<OutputField>& fields) {
  Index bytes = 0;
  for (const OutputField& field : fields) bytes += field.cell_bytes();
  return bytes * snapshot_points(cells).volume();
}

}  // namespace spillway
