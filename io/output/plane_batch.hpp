// Planes across the user's x or y lie in short runs all over a file that is indexed [z, y, x].
// Several planes together make the runs long enough to write quickly.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "io/base/axes.hpp"
#include "io/base/output_field.hpp"

namespace spillway {

class PlaneBatch {
 public:
  // Takes a run of the array in the file, and its offset there in bytes.
  using Write = std::function<void(Index offset, std::span<const std::byte> run)>;

  // `points` and the planes have the engine's axes.
  PlaneBatch(const OutputField& field, Extent points, Axes axes, int most_planes, Write write);

  void add(PlaneRange planes, const std::byte* values);
  void flush();

 private:
  Index value_bytes_, cell_bytes_;
  int components_, most_planes_;
  Extent points_;
  Axes axes_;
  Write write_;
  PlaneRange held_;
  std::vector<std::byte> values_;
};

}  // namespace spillway
