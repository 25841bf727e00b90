#include "sim/store/streamed_store.hpp"

namespace spillway {

StreamedStore::StreamedStore(const StoreContext& context)
    : context_(context), staging_(context, false) {
  const Domain& domain = context.domain;
  runs_ =
      deal_homes(domain.stored(), movable_planes(domain.owned(), domain.stored(), domain.ghosts()),
                 context.sweep.homes, context.sweep.slab);
  const auto count = [&](Tier tier) {
    int planes = 0;
    for (const HomeRun& run : runs_) planes += run.tier == tier ? run.planes.size() : 0;
    return planes;
  };
  // A full disk is found before the host's memory is pinned, which is slow.
  if (count(Tier::disk) > 0) on_disk_.emplace(context, count(Tier::disk));
  for (const FieldId id : context.problem.fields.persistent()) {
    const int slots = context.slots(context.problem.fields[id].kind);
    windows_.set(id, context.allocate(device_buffers_, Space::device, id, slots));
    on_device_.set(id, context.allocate(device_buffers_, Space::device, id, count(Tier::device)));
    on_host_.set(id, context.allocate(host_buffers_, Space::host, id, count(Tier::host)));
  }
}

std::vector<HomeRun> StreamedStore::runs_in(PlaneRange planes) const {
  std::vector<HomeRun> parts;
  auto run = std::ranges::upper_bound(runs_, planes.begin, {},
                                      [](const HomeRun& r) { return r.planes.end; });
  for (; run != runs_.end() && run->planes.begin < planes.end; ++run) {
    const PlaneRange part = run->planes.within(planes);
    parts.push_back({part, run->tier, run->slot + part.begin - run->planes.begin});
  }
  return parts;
}

FieldViews StreamedStore::views_of(const HomeRun& run) const {
  FieldViews views = run.tier == Tier::host ? on_host_ : on_device_;
  views.renumber(run.planes.begin - run.slot - context_.domain.stored().begin);
  for (auto [planes, block] : shared_) {
    if (!planes.contains(run.planes.begin)) continue;
    for (const FieldId id : context_.problem.fields.of_kind(FieldKind::state)) {
      views.set(id, RingView{block, views[id].plane_bytes, planes.size(), planes.begin});
      block += planes.size() * views[id].plane_bytes;
    }
  }
  return views;
}

void StreamedStore::read(const FieldIds& fields, PlaneRange planes, const FieldViews& other,
                         Stream stream) {
  const auto copy = [&](PlaneRange some, const FieldViews& home) {
    for (const FieldId id : fields) copy_planes(context_.device, stream, other[id], home[id], some);
  };
  for (const HomeRun& run : runs_in(planes)) {
    if (run.tier != Tier::disk) copy(run.planes, views_of(run));
    for (int i = 0; i < run.planes.size() && run.tier == Tier::disk && on_disk_; ++i) {
      const int z = run.planes.begin + i;
      on_disk_->read(run.slot + i, stream, std::bind_front(copy, PlaneRange{z, z + 1}));
    }
  }
}

void StreamedStore::write(FieldKind kind, PlaneRange planes, const FieldViews& other,
                          Stream stream) {
  const auto copy = [&, fields = context_.problem.fields.of_kind(kind)](PlaneRange some,
                                                                        const FieldViews& home) {
    for (const FieldId id : fields) copy_planes(context_.device, stream, home[id], other[id], some);
  };
  for (const HomeRun& run : runs_in(planes)) {
    if (run.tier != Tier::disk) copy(run.planes, views_of(run));
    for (int i = 0; i < run.planes.size() && run.tier == Tier::disk && on_disk_; ++i) {
      const int z = run.planes.begin + i;
      on_disk_->write(run.slot + i, kind, stream, std::bind_front(copy, PlaneRange{z, z + 1}));
    }
  }
}

void StreamedStore::fetch(const Transfer& transfer) {
  FieldViews windows = windows_;
  windows.renumber(transfer.shift);
  read(context_.problem.fields.persistent(), transfer.planes, windows, transfer.stream);
}

void StreamedStore::release(const Transfer& transfer) {
  // The slab before has left by now, or will while the device works on this one.
  if (on_disk_) on_disk_->start_writes();
  FieldViews holders;
  for (const FieldId id : context_.problem.fields.of_kind(FieldKind::state))
    holders.set(id, windows_[context_.problem.step.last_holder(id, transfer.steps_done)]);
  write(FieldKind::state, transfer.planes, holders, transfer.stream);
}

void StreamedStore::end_pass(int /*steps*/) {
  if (context_.sweep.homes.on_disk == 0) return;
  context_.domain.comm().agree([&] {
    if (on_disk_) on_disk_->finish();
  });
}

void StreamedStore::visit(const FieldIds& fields, PlaneRange planes, Intent intent,
                          const PlaneVisitor& visitor) {
  const std::vector<HomeRun> runs = runs_in(planes);
  if (std::ranges::all_of(runs, [](const HomeRun& run) { return run.tier == Tier::host; })) {
    for (const HomeRun& run : runs) visitor(views_of(run), run.planes);
    return;
  }
  const FieldViews staged = staging_.from(planes.begin, fields);
  const auto wait = [&] {
    context_.device.synchronize();
    if (on_disk_) on_disk_->finish();
  };
  const auto show = [&](PlaneRange some) { visitor(staged, some); };
  if (intent == Intent::read) {
    read(fields, planes, staged, Stream::compute);
    wait();
    return show(planes);
  }
  const FieldKind kind = context_.problem.fields[fields.front()].kind;
  fill_and_send(kind, planes, show,
                [&](PlaneRange some) { write(kind, some, staged, Stream::compute); });
  wait();
}

void StreamedStore::show_device(PlaneRange planes, const PlaneVisitor& visitor) {
  for (const HomeRun& run : runs_in(planes)) {
    if (run.tier != Tier::disk) visitor(views_of(run), run.planes);
    for (int z = run.planes.begin; z < run.planes.end && run.tier == Tier::disk;
         z += staging_.planes()) {
      visit(context_.problem.fields.persistent(), run.planes.within({z, z + staging_.planes()}),
            Intent::read, visitor);
      context_.device.synchronize();
    }
  }
}

void StreamedStore::share_edges() {
  const Domain& domain = context_.domain;
  const PlaneRange owned = domain.owned();
  const std::optional<int> below = domain.neighbour(Side::low),
                           above = domain.neighbour(Side::high);
  const Index bytes = domain.ghosts() * context_.problem.plane_bytes(FieldKind::state);
  const SharedPages& pages = edges_.emplace(domain.comm(), context_.device, above ? bytes : 0,
                                            below ? std::set{*below} : std::set<int>{});
  if (above) shared_.push_back({{owned.end - domain.ghosts(), owned.end}, pages.own()});
  if (below && pages.of(*below) != nullptr)
    shared_.push_back({{domain.stored().begin, owned.begin}, pages.of(*below)});
  for (const auto& [planes, block] : shared_) {
    std::vector<HomeRun> cut;
    for (const PlaneRange part : {PlaneRange{domain.stored().begin, planes.begin}, planes,
                                  PlaneRange{planes.end, domain.stored().end}}) {
      if (!part.empty()) std::ranges::copy(runs_in(part), std::back_inserter(cut));
    }
    runs_ = cut;
  }
}

std::vector<RingView> StreamedStore::state_at(int z) const {
  std::vector<RingView> arrays;
  for (const HomeRun& run : runs_in({z, z + 1})) {
    for (const FieldId id : context_.problem.fields.of_kind(FieldKind::state))
      arrays.push_back(views_of(run)[id]);
  }
  return arrays;
}

std::unique_ptr<Halo> StreamedStore::make_halo() {
  if (context_.sweep.has_seams) share_edges();
  const PlaneRange owned = context_.domain.owned(), stored = context_.domain.stored();
  return make_host_halo(context_.domain, context_.device,
                        {HaloEnds{state_at(owned.end - 1), state_at(stored.begin)},
                         HaloEnds{state_at(owned.begin), state_at(stored.end - 1)}},
                        edges_ ? &*edges_ : nullptr);
}

}  // namespace spillway
