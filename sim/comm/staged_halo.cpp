#include <algorithm>
#include <map>

#include "io/base/quantities.hpp"
#include "sim/comm/halo.hpp"
#include "sim/comm/ipc_link.hpp"

namespace spillway {
namespace {

// What one rank's ghosts of one side need. A rank packs the planes at its edge once, into an
// outbox, and each receiver takes the ones that it needs.
class SideExchange {
 public:
  SideExchange(const Domain& domain, Side side, Device& device, Index plane_bytes, HaloPath path)
      : domain_(&domain),
        side_(side),
        device_(&device),
        ipc_(domain, side, device,
             path == HaloPath::ipc ? halo_buffer_bytes(domain.ghosts(), plane_bytes) : 0),
        packed_(device.event()),
        unpacked_(device.event()) {
    const std::vector<Route>& all = routes(domain.ghosts());
    const auto staging = [&](auto needs) {
      const Index bytes = std::ranges::any_of(all, needs) ? domain.ghosts() * plane_bytes : 0;
      return device.allocate(path == HaloPath::mpi ? Space::scratch : Space::host, bytes);
    };
    outbox_ = staging([&](const Route& r) { return leaves_by_host(r); });
    inbox_ = staging([&](const Route& r) { return arrives_by_host(r); });
  }

  void start(int ghosts, Halo::Arrays state, Stream stream) {
    for (const Route& route : routes(ghosts)) {
      if (route.from != route.to) continue;
      for (const RingView& array : state) {
        const auto from = plane_bytes(array, route.source);
        std::byte* to = array.plane(route.ghost_begin);
        // Between kernels, another kernel starts sooner than a copy engine does.
        if (stream == Stream::compute) {
          device_->copy_by_kernel(to, from.data(), std::ssize(from));
        } else {
          device_->copy(stream, to, from.data(), std::ssize(from));
        }
      }
    }
    const PlaneRange edge = edge_of(rank(), ghosts);
    const auto pack = [&](std::byte* box) {
      for_arrays(state, box, edge, [&](const RingView& array, const RingView& boxed) {
        const auto from = plane_bytes(array, edge);
        device_->copy(stream, boxed.data, from.data(), std::ssize(from));
      });
    };
    ipc_.publish(stream, pack);
    if (outbox_.size() > 0) {
      pack(outbox_.data());
      packed_->record(stream);
    }
  }

  void finish(int ghosts, Halo::Arrays state, Stream stream) {
    const auto unpack = [&](const Route& route, std::byte* box, PlaneRange held, PlaneRange part) {
      for_arrays(state, box, held, [&](const RingView& array, const RingView& boxed) {
        const auto from = plane_bytes(boxed, part);
        device_->copy(stream, array.plane(route.ghost_begin), from.data(), std::ssize(from));
      });
    };
    if (outbox_.size() > 0 || inbox_.size() > 0) {
      exchange_by_host(ghosts, state);
      for (const Route& route : routes(ghosts)) {
        if (arrives_by_host(route))
          unpack(route, inbox_.data(), ghost_range(ghosts), route.ghosts());
      }
      unpacked_->record(stream);
    }
    ipc_.collect(stream, [&](int source, std::byte* box) {
      for (const Route& route : routes(ghosts)) {
        if (route.from == source) unpack(route, box, edge_of(source, ghosts), route.source);
      }
    });
  }

  [[nodiscard]] const IpcLink& ipc() const { return ipc_; }

 private:
  [[nodiscard]] int rank() const { return domain_->comm().rank(); }

  [[nodiscard]] bool leaves_by_host(const Route& route) const {
    return route.to != rank() && !ipc_.serves(route.to);
  }
  [[nodiscard]] bool arrives_by_host(const Route& route) const {
    return route.from != rank() && !ipc_.takes_from(route.from);
  }

  const std::vector<Route>& routes(int ghosts) {
    if (!routes_.contains(ghosts)) routes_[ghosts] = domain_->routes(side_, ghosts);
    return routes_[ghosts];
  }

  // Low ghosts come from the top of their owners, and high ghosts from the bottom.
  [[nodiscard]] PlaneRange edge_of(int owner, int ghosts) const {
    const PlaneRange own = domain_->partition().owned(owner);
    return own.within(side_ == Side::low ? PlaneRange{own.end - ghosts, own.end}
                                         : PlaneRange{own.begin, own.begin + ghosts});
  }

  [[nodiscard]] PlaneRange ghost_range(int ghosts) const {
    const PlaneRange own = domain_->owned();
    return side_ == Side::low ? PlaneRange{own.begin - ghosts, own.begin}
                              : PlaneRange{own.end, own.end + ghosts};
  }

  // A box holds the planes `held` of one array after another.
  template <class Act>
  static void for_arrays(Halo::Arrays state, std::byte* box, PlaneRange held, const Act& act) {
    for (const RingView& array : state) {
      act(array, RingView{box, array.plane_bytes, held.size(), held.begin});
      box += held.size() * array.plane_bytes;
    }
  }

  void exchange_by_host(int ghosts, Halo::Arrays state) {
    packed_->wait();
    unpacked_->wait();
    const int tag = static_cast<int>(side_);
    Messages messages;
    for (const Route& route : routes(ghosts)) {
      if (leaves_by_host(route)) {
        for_arrays(state, outbox_.data(), edge_of(rank(), ghosts), [&](auto, const RingView& box) {
          messages.send(route.to, tag, plane_bytes(box, route.source));
        });
      } else if (arrives_by_host(route)) {
        for_arrays(state, inbox_.data(), ghost_range(ghosts), [&](auto, const RingView& box) {
          messages.receive(route.from, tag, plane_bytes(box, route.ghosts()));
        });
      }
    }
    messages.wait();
  }

  const Domain* domain_;
  Side side_;
  Device* device_;
  IpcLink ipc_;
  std::map<int, std::vector<Route>> routes_;
  Buffer outbox_, inbox_;  // Those of MPI.
  std::unique_ptr<Event> packed_, unpacked_;
};

class StagedHalo final : public Halo {
 public:
  StagedHalo(const Domain& domain, Device& device, Index plane_bytes, HaloPath path)
      : Halo(domain),
        low_(domain_, Side::low, device, plane_bytes, path),
        high_(domain_, Side::high, device, plane_bytes, path) {}

  void start(Side side, int ghosts, Arrays state, Stream stream) override {
    (side == Side::low ? low_ : high_).start(ghosts, state, stream);
  }
  void finish(Side side, int ghosts, Arrays state, Stream stream) override {
    (side == Side::low ? low_ : high_).finish(ghosts, state, stream);
  }

  [[nodiscard]] std::vector<int> ipc_sources() const override {
    std::vector<int> sources;
    for (int rank = 0; rank < domain_.comm().size(); ++rank) {
      if (low_.ipc().takes_from(rank) || high_.ipc().takes_from(rank)) sources.push_back(rank);
    }
    return sources;
  }

  [[nodiscard]] Index device_bytes() const override {
    return low_.ipc().device_bytes() + high_.ipc().device_bytes();
  }

 private:
  SideExchange low_, high_;
};

}  // namespace

// An IPC handle exposes the whole 2 MiB blocks under a buffer.
Index halo_buffer_bytes(int ghosts, Index plane_bytes) {
  return round_up(ghosts * plane_bytes, 2 * MiB);
}

std::unique_ptr<Halo> make_staged_halo(const Domain& domain, Device& device, Index plane_bytes,
                                       HaloPath path) {
  return std::make_unique<StagedHalo>(domain, device, plane_bytes, path);
}

}  // namespace spillway
