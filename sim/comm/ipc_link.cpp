#include "sim/comm/ipc_link.hpp"

#include <algorithm>
#include <set>

#include "sim/comm/tags.hpp"

namespace spillway {

struct IpcLink::Offer {
  bool valid = false;
  IpcHandle outbox{}, packed{}, taken{};
};

namespace {

// What a rank's outbox holds during the probe.
Index token_of(int rank) { return 0x5B111AA7 + rank; }

}  // namespace

IpcLink::IpcLink(const Domain& domain, Side side, Device& device, Index outbox_bytes)
    : comm_(&domain.comm()),
      side_(side),
      device_(&device),
      probed_(outbox_bytes > 0 && device.sharing() != nullptr && comm_->size() > 1) {
  if (!probed_) return;
  const Offer mine = make_offer(outbox_bytes);
  const auto offers = comm_->gather<Offer>({&mine, 1});

  const std::vector<int> near = comm_->node_ranks();
  std::set<int> sources, readers;
  for (const Route& route : domain.routes(side, domain.ghosts())) {
    const int other = route.from == comm_->rank() ? route.to : route.from;
    if (route.from != route.to && mine.valid && offers[other][0].valid &&
        std::ranges::binary_search(near, other)) {
      (other == route.from ? sources : readers).insert(other);
    }
  }
  for (const int rank : sources) open_source(rank, offers[rank][0]);
  for (const int rank : readers) {
    if (auto taken = device.sharing()->open_event(offers[rank][0].taken)) {
      readers_[rank] = std::move(taken);
    }
  }

  // A pair uses IPC only if both ends managed their half.
  const auto agreed = [&](const auto& opened) {
    std::vector<int> ranks;
    ranks.reserve(opened.size());
    for (const auto& entry : opened) ranks.push_back(entry.first);
    return [all = comm_->gather<int>(ranks), me = comm_->rank()](const auto& entry) {
      return std::ranges::count(all[entry.first], me) == 0;
    };
  };
  const auto not_served = agreed(readers_);
  const auto not_read = agreed(sources_);
  std::erase_if(sources_, not_served);
  std::erase_if(readers_, not_read);
}

// Importers must close before an owner frees. After a failure the other ranks may never arrive, and
// the process is about to end anyway.
IpcLink::~IpcLink() {
  if (!probed_ || std::uncaught_exceptions() > 0) return;
  try {
    awaited_.wait();
    told_.wait();
    device_->synchronize();
    sources_.clear();
    readers_.clear();
    comm_->barrier();
  } catch (const std::exception&) {
    MpiCommunicator::abort(Exit::failed);
  }
}

IpcLink::Offer IpcLink::make_offer(Index outbox_bytes) {
  Sharing& sharing = *device_->sharing();
  outbox_ = device_->allocate(Space::device, outbox_bytes);
  const Index token = token_of(comm_->rank());
  device_->copy(Stream::upload, outbox_.data(), &token, sizeof token);
  device_->synchronize();
  Offer offer;
  packed_ = sharing.shared_event(offer.packed);
  taken_ = sharing.shared_event(offer.taken);
  if (const auto handle = sharing.share(outbox_)) {
    offer.outbox = *handle;
    offer.valid = packed_ && taken_;
  }
  return offer;
}

void IpcLink::open_source(int rank, const Offer& offer) {
  auto outbox = device_->sharing()->open_buffer(offer.outbox);
  auto packed = device_->sharing()->open_event(offer.packed);
  if (!outbox || !packed) return;
  Index token = 0;
  device_->copy(Stream::download, &token, outbox->data(), sizeof token);
  device_->synchronize();
  if (token == token_of(rank)) sources_[rank] = {std::move(*outbox), std::move(packed)};
}

// Tags 0 and 1 carry planes.
int IpcLink::tag(bool packed) const {
  return tags::of(packed ? tags::ipc_packed : tags::ipc_taken, side_);
}

void IpcLink::publish(Stream stream, const std::function<void(std::byte*)>& pack) {
  if (readers_.empty()) return;
  awaited_.wait();
  told_.wait();
  // The host stays at most one pass ahead, so a shared event never has two records pending.
  packed_->wait();
  for (const auto& [rank, taken] : readers_) taken->hold(stream);
  pack(outbox_.data());
  packed_->record(stream);
  for (const auto& [rank, taken] : readers_) {
    told_.send(rank, tag(true), {});
    awaited_.receive(rank, tag(false), {});
  }
}

void IpcLink::collect(Stream stream, const std::function<void(int, std::byte*)>& unpack) {
  if (sources_.empty()) return;
  Messages published;
  for (const auto& [rank, source] : sources_) published.receive(rank, tag(true), {});
  published.wait();
  for (const auto& [rank, source] : sources_) {
    source.packed->hold(stream);
    unpack(rank, source.outbox.data());
  }
  taken_->wait();
  taken_->record(stream);
  Messages taken;
  for (const auto& [rank, source] : sources_) taken.send(rank, tag(false), {});
  taken.wait();
}

}  // namespace spillway
