#include "io/output/plane_batch.hpp"

#include <cstring>

namespace spillway {

PlaneBatch::PlaneBatch(const OutputField& field, Extent points, Axes axes, int most_planes,
                       Write write)
    : value_bytes_(size_of(field.type)),
      cell_bytes_(field.cell_bytes()),
      components_(field.components),
      most_planes_(most_planes),
      points_(points),
      axes_(axes),
      write_(std::move(write)) {}

void PlaneBatch::add(PlaneRange planes, const std::byte* values) {
  const Index plane_bytes = points_.area() * cell_bytes_;
  values_.reserve(std::min(most_planes_, points_.z) * plane_bytes);
  for (int z = planes.begin; z < planes.end; ++z, values += plane_bytes) {
    if (z != held_.end || held_.size() == most_planes_) flush();
    held_ = {held_.empty() ? z : held_.begin, z + 1};
    values_.insert(values_.end(), values, values + plane_bytes);
  }
}

// One of the user's planes at a time.
void PlaneBatch::flush() {
  if (held_.empty()) return;
  const Box box = axes_(Box{{0, 0, held_.begin}, {points_.x, points_.y, held_.end}});
  const Extent whole = axes_(points_), n = box.extent();
  const auto strides = axes_(std::array<Index, 3>{1, points_.x, points_.area()});
  const int rows_in_run = n.x == whole.x ? n.y : 1;
  std::vector<std::byte> layer(n.area() * cell_bytes_);
  for (int z = 0; z < n.z; ++z) {
#pragma omp parallel for if (layer.size() > 1U << 16)
    for (int y = 0; y < n.y; ++y) {
      std::byte* to = &layer[Index{y} * n.x * cell_bytes_];
      for (int x = 0; x < n.x; ++x) {
        const std::byte* from =
            &values_[(x * strides[0] + y * strides[1] + z * strides[2]) * cell_bytes_];
        for (int k = 0; k < components_; ++k, to += value_bytes_)
          std::memcpy(to, from + (components_ == 3 ? axes_(k) : k) * value_bytes_, value_bytes_);
      }
    }
    for (Index y = 0; y < n.y; y += rows_in_run) {
      const Index first = z * whole.area() + (box.low[1] + y) * whole.x + box.low[0];
      write_(first * cell_bytes_,
             std::span(layer).subspan(y * n.x * cell_bytes_, cell_bytes_ * rows_in_run * n.x));
    }
  }
  held_ = {};
  values_.clear();
}

}  // namespace spillway
