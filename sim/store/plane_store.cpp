#include "sim/store/plane_store.hpp"

#include "sim/device/host_memory.hpp"

namespace spillway {
namespace {

constexpr Index ring_alignment = 64;

}  // namespace

RingView StoreContext::allocate(std::vector<Buffer>& buffers, Space space, FieldId id,
                                int slots) const {
  const Index plane_bytes = problem.plane_bytes(id);
  const Buffer& buffer = buffers.emplace_back(device.allocate(space, slots * plane_bytes));
  // Kernels skip solid cells, but copies carry them along.
  if (space != Space::host && device.is_gpu() && slots > 0)
    device.fill(Stream::compute, buffer.data(), 0, buffer.size());
  return {buffer.data(), plane_bytes, std::max(slots, 1), domain.stored().begin};
}

void copy_planes(Device& device, Stream stream, const RingView& to, const RingView& from,
                 PlaneRange planes) {
  for (int z = planes.begin; z < planes.end;) {
    const int count =
        std::min({planes.end - z, to.slots - to.slot_of(z), from.slots - from.slot_of(z)});
    device.copy(stream, to.plane(z), from.plane(z), count * to.plane_bytes);
    z += count;
  }
}

void fill_and_send(FieldKind kind, PlaneRange planes, const std::function<void(PlaneRange)>& fill,
                   const std::function<void(PlaneRange)>& send) {
  const int part = divide_up(planes.size(), kind == FieldKind::state ? 3 : 1);
  for (int z = planes.begin; z < planes.end; z += part) {
    fill(planes.within({z, z + part}));
    send(planes.within({z, z + part}));
  }
}

BatchBuffer::BatchBuffer(const StoreContext& context, bool dense)
    : context_(&context), dense_(dense) {
  const FieldIds fields = context.problem.fields.persistent();
  Index all = 0;
  for (const FieldId id : fields) all += plane_bytes(id);
  planes_ = batch_planes(context.sweep, context.domain.stored().size(), all);
  bytes_ = planes_ * all + std::ssize(fields) * ring_alignment;
}

Index BatchBuffer::plane_bytes(FieldId id) const {
  const Problem& problem = context_->problem;
  return dense_ ? problem.grid.cells.area() * problem.fields[id].cell_bytes()
                : problem.plane_bytes(id);
}

FieldViews BatchBuffer::from(int z, const FieldIds& fields) {
  // Dense copies never cross the link, so they need not be pinned.
  if (buffer_.size() == 0)
    buffer_ = dense_ ? allocate_pages(bytes_) : context_->device.allocate(Space::host, bytes_);
  FieldViews views;
  std::byte* free = buffer_.data();
  for (const FieldId id : fields) {
    views.set(id, RingView{free, plane_bytes(id), planes_, z});
    free += round_up(planes_ * plane_bytes(id), ring_alignment);
  }
  return views;
}

}  // namespace spillway
