#include "sim/store/state.hpp"

#include "sim/device/host_memory.hpp"
#include "sim/schedule/schedule.hpp"

namespace spillway {
namespace {

constexpr Index ring_alignment = 64;

// Room in a host buffer for a batch of planes of every kept ring.
class Batch {
 public:
  template <class PlaneBytes>
  Batch(const Scheme& scheme, int stored, const PlaneBytes& plane_bytes) {
    Index all = 0;
    for (const int ring : scheme.kept_rings()) all += plane_bytes_.at(ring) = plane_bytes(ring);
    planes_ = static_cast<int>(std::clamp<Index>(staging_bytes / all, 1, stored));
    bytes_ = planes_ * all + max_rings * ring_alignment;
  }

  [[nodiscard]] int planes() const { return planes_; }
  [[nodiscard]] Index bytes() const { return bytes_; }

  [[nodiscard]] Rings from(int z, const std::vector<int>& rings, const Buffer& buffer) const {
    Rings views;
    std::byte* free = buffer.data();
    for (const int ring : rings) {
      views.at(ring) = {free, plane_bytes_.at(ring), planes_, z};
      free += round_up(planes_ * plane_bytes_.at(ring), ring_alignment);
    }
    return views;
  }

 private:
  std::array<Index, max_rings> plane_bytes_{};
  int planes_ = 0;
  Index bytes_ = 0;
};

}  // namespace

State::State(Device& device, const Problem& problem, const Domain& domain, const Plan& plan,
             bool zero_copy)
    : device_(&device),
      problem_(&problem),
      scheme_(&problem.scheme),
      mode_(plan.sweep.mode),
      host_reaches_homes_(mode_ == Mode::streamed || zero_copy || !device.is_gpu()),
      stored_(domain.stored()) {
  if (mode_ == Mode::unified) managed_ = device.managed_memory(plan.footprint.managed_window);
  const int planes = stored_.size();
  for (std::size_t i = 0; i < scheme_->rings.size(); ++i) {
    const RingSpec& spec = scheme_->rings[i];
    const Index plane_bytes = spec.plane_bytes(problem.grid.cells.area());
    const int slots = plan.sweep.slots(*scheme_, spec.holds, planes);
    if (spec.holds == FieldKind::scratch) {
      rings_.at(i) = allocate(Space::scratch, plane_bytes, slots);
    } else if (mode_ == Mode::streamed) {
      rings_.at(i) = allocate(Space::device, plane_bytes, slots);
      homes_.at(i) = allocate(Space::host, plane_bytes, planes);
    } else if (mode_ == Mode::resident) {
      homes_.at(i) = rings_.at(i) =
          allocate(zero_copy ? Space::host : Space::device, plane_bytes, planes);
    } else {
      std::byte* data = buffers_.emplace_back(managed_->allocate(planes * plane_bytes)).data();
      homes_.at(i) = rings_.at(i) = {data, plane_bytes, std::max(planes, 1), stored_.begin};
    }
  }
  if (const int slots = plan.sweep.seam_slots(*scheme_); slots > 0) {
    for (const int ring : scheme_->levels.front().writes)
      seams_.push_back(allocate(Space::scratch, rings_.at(ring).plane_bytes, slots));
  }
  device_bytes_ += plan.footprint.managed_window;
  device.synchronize();
}

RingView State::allocate(Space space, Index plane_bytes, int slots) {
  const Buffer& buffer = buffers_.emplace_back(device_->allocate(space, slots * plane_bytes));
  if (space != Space::host) {
    device_bytes_ += buffer.size();
    // Kernels skip solid cells, but copies carry them along.
    if (device_->is_gpu() && slots > 0)
      device_->fill(Stream::compute, buffer.data(), 0, buffer.size());
  }
  return {buffer.data(), plane_bytes, std::max(slots, 1), stored_.begin};
}

Rings State::rings(int steps_done) const {
  Rings now;
  for (int i = 0; i < std::ssize(scheme_->rings); ++i) {
    now.at(i) = rings_.at(ring_after(*scheme_, i, steps_done));
  }
  return now;
}

std::vector<RingView> State::homes(FieldKind holds) const {
  std::vector<RingView> found;
  for (const int ring : scheme_->rings_holding(holds)) found.push_back(homes_.at(ring));
  return found;
}

void State::end_pass(int steps) {
  if (mode_ != Mode::streamed && !scheme_->swaps_with_scratch()) homes_ = rings_ = rings(steps);
}

void State::read(PlaneRange planes, const Visitor& visit) {
  visit_batches(scheme_->kept_rings(), planes, false, visit);
}

void State::write(FieldKind holds, PlaneRange planes, const Visitor& visit) {
  visit_batches(scheme_->rings_holding(holds), planes, true, visit);
}

// Planes that the host can reach. If they are packed, the visitor gets a dense copy.
void State::show(const std::vector<int>& rings, const Rings& on_host, PlaneRange planes,
                 bool writing, const Visitor& visit) {
  const Packing* packing = problem_->packing;
  if (packing == nullptr) return visit(on_host, planes);
  const Batch room(*scheme_, stored_.size(), [&](int ring) {
    return problem_->grid.cells.area() * scheme_->rings[ring].cell_bytes();
  });
  if (dense_.size() == 0) dense_ = allocate_pages(room.bytes(), -1);

  for (int z = planes.begin; z < planes.end; z += room.planes()) {
    const PlaneRange batch = planes.within({z, z + room.planes()});
    const Rings dense = room.from(z, rings, dense_);
    for (const int ring : rings) {
      if (!writing) packing->unpack(ring, on_host.at(ring), dense.at(ring), batch);
    }
    visit(dense, batch);
    for (const int ring : rings) {
      if (writing) packing->pack(ring, dense.at(ring), on_host.at(ring), batch);
    }
  }
}

void State::visit_batches(const std::vector<int>& rings, PlaneRange planes, bool writing,
                          const Visitor& visit) {
  if (rings.empty() || planes.empty()) return;

  const Batch room(*scheme_, stored_.size(), [&](int ring) { return homes_.at(ring).plane_bytes; });
  if (!host_reaches_homes_ && staging_.size() == 0)
    staging_ = device_->allocate(Space::host, room.bytes());

  for (int z = planes.begin; z < planes.end; z += room.planes()) {
    const PlaneRange batch = planes.within({z, z + room.planes()});
    if (progress_ && z > planes.begin) progress_(z);
    if (host_reaches_homes_) {
      show(rings, homes_, batch, writing, visit);
      continue;
    }
    const Rings staged = room.from(z, rings, staging_);
    const auto move = [&](const Rings& to, const Rings& from) {
      for (const int ring : rings) {
        device_->copy(Stream::compute, to.at(ring).plane(z), from.at(ring).plane(z),
                      batch.size() * to.at(ring).plane_bytes);
      }
      device_->synchronize();
    };
    if (!writing) move(staged, homes_);
    show(rings, staged, batch, writing, visit);
    if (writing) move(homes_, staged);
  }
}

}  // namespace spillway
