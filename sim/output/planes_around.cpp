#include "sim/output/planes_around.hpp"

#include "sim/comm/tags.hpp"
#include "sim/device/host_memory.hpp"

namespace spillway {

PlanesAround::PlanesAround(Simulation& simulation)
    : state_(&simulation.state()),
      problem_(&simulation.model().problem),
      domain_(&simulation.domain()) {
  for (const Quantity& quantity : simulation.model().quantities)
    reach_ = std::max(reach_, quantity.reach);
  if (reach_ == 0) return;
  for (const Side side : both_sides) fetch_ghosts(side);
}

PlanesAround::Copy PlanesAround::make_room(PlaneRange planes) const {
  Copy room{.planes = planes};
  for (const FieldId id : problem_->fields.persistent()) {
    const Index bytes = problem_->plane_bytes(id);
    const Buffer& buffer = room.buffers.emplace_back(allocate_pages(planes.size() * bytes));
    room.views.set(id, RingView{buffer.data(), bytes, planes.size(), planes.begin});
  }
  return room;
}

void PlanesAround::copy(const FieldViews& from, PlaneRange planes, const Copy& to) const {
  planes = planes.within(to.planes);
  for (const FieldId id : problem_->fields.persistent()) {
    for (int z = planes.begin; z < planes.end; ++z)
      copy_in_parallel(to.views[id].plane(z), from[id].plane(z), from[id].plane_bytes);
  }
}

void PlanesAround::copy_owned(const Copy& to) const {
  state_->read(to.planes.within(domain_->owned()),
               [&](const FieldViews& views, PlaneRange planes) { copy(views, planes, to); });
}

void PlanesAround::fetch_ghosts(Side side) {
  const int rank = domain_->comm().rank(), tag = tags::of(tags::ghosts, side);
  std::vector<Copy> sent;
  Messages messages;
  for (const Route& route : domain_->routes(side, reach_)) {
    const bool sends = route.from == rank;
    Copy planes = make_room(sends ? route.source : route.ghosts());
    if (sends) copy_owned(planes);
    for (const FieldId id : problem_->fields.persistent()) {
      if (route.to != rank)
        messages.send(route.to, tag, plane_bytes(planes.views[id], planes.planes));
      if (!sends) messages.receive(route.from, tag, plane_bytes(planes.views[id], planes.planes));
    }
    planes.views.renumber(route.ghost_begin - planes.planes.begin);
    planes.planes = route.ghosts();
    (route.to == rank ? ghosts_ : sent).push_back(std::move(planes));
  }
  messages.wait();
}

void PlanesAround::read(PlaneRange planes, const PlaneVisitor& visitor) {
  if (reach_ == 0) return state_->read(planes, visitor);
  const auto batch =
      static_cast<int>(std::max<Index>(reach_, batch_bytes / problem_->persistent_plane_bytes()));
  for (int z = planes.begin; z < planes.end; z += batch) {
    const PlaneRange some = planes.within({z, z + batch});
    const Copy around = make_room(some.widened(reach_));
    copy_owned(around);
    for (const Copy& ghosts : ghosts_) copy(ghosts.views, ghosts.planes, around);
    visitor(around.views, some);
  }
}

}  // namespace spillway
