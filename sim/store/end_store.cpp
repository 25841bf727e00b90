#include "sim/store/end_store.hpp"

#include "sim/comm/tags.hpp"

namespace spillway {

EndStore::EndStore(const StoreContext& context, FieldId id) : context_(&context), id_(id) {
  const PlaneRange planes = among(context.domain.stored());
  const Index plane_bytes = context.problem.plane_bytes(id);
  buffer_ = context.device.allocate(Space::device, planes.size() * plane_bytes);
  view_ = {buffer_.data(), plane_bytes, std::max(planes.size(), 1), planes.begin};
  clear();
}

PlaneRange EndStore::among(PlaneRange planes) const {
  const PlaneRange gap = context_->problem.fields[id_].gap;
  const auto number = [&](int z) { return std::min(z, gap.begin) + std::max(z - gap.end, 0); };
  return {number(planes.begin), number(planes.end)};
}

void EndStore::clear() const {
  if (buffer_.size() > 0) context_->device.fill(Stream::compute, buffer_.data(), 0, buffer_.size());
}

std::vector<std::byte> EndStore::read(PlaneRange own_planes) const {
  std::vector<std::byte> bytes(own_planes.size() * view_.plane_bytes);
  context_->device.copy(Stream::compute, bytes.data(), view_.plane(own_planes.begin),
                        std::ssize(bytes));
  context_->device.synchronize();
  return bytes;
}

void EndStore::write(int first_own_plane, std::span<const std::byte> bytes) const {
  context_->device.copy(Stream::compute, view_.plane(first_own_plane), bytes.data(),
                        std::ssize(bytes));
  context_->device.synchronize();
}

void EndStore::fill_ghosts(int ghosts) const {
  const Domain& domain = context_->domain;
  for (const Side side : both_sides) {
    Messages messages;
    std::vector<std::vector<std::byte>> sent;
    std::vector<std::pair<int, std::vector<std::byte>>> received;
    for (const Route& route : domain.routes(side, ghosts)) {
      const PlaneRange planes = among(route.source);
      if (planes.empty()) continue;
      if (route.from == domain.comm().rank()) {
        messages.send(route.to, tags::ends, sent.emplace_back(read(planes)));
      } else {
        received.emplace_back(planes.begin, planes.size() * view_.plane_bytes);
        messages.receive(route.from, tags::ends, received.back().second);
      }
    }
    messages.wait();
    for (const auto& [first, bytes] : received) write(first, bytes);
  }
}

bool seams_miss_ends(const Problem& problem, const Sweep& sweep, int ranks) {
  Partition partition = problem.partition(ranks);
  partition.lean = sweep.lean(problem);
  const PlaneRange crossed{partition.owned(0).end - sweep.ghosts(problem.step),
                           partition.owned(ranks - 1).begin};
  return std::ranges::all_of(problem.fields.of_kind(FieldKind::ends), [&](FieldId id) {
    return crossed.within(problem.fields[id].gap) == crossed;
  });
}

}  // namespace spillway
