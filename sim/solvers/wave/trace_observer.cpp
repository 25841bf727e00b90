#include "sim/solvers/wave/trace_observer.hpp"

#include "kernels/wave/drivers.hpp"

namespace spillway::wave {
namespace {

Window window_of(const std::vector<Tap>& taps) {
  Window window{taps.front().index, static_cast<int>(taps.size())};
  for (int i = 0; i < window.count; ++i) window.weight[i] = static_cast<float>(taps[i].weight);
  return window;
}

Sampler sampler_for([[maybe_unused]] Device& device, bool fp64) {
#ifdef SPILLWAY_CUDA
  if (device.is_gpu()) return gpu_sampler(fp64, *device.launcher());
#endif
  return cpu_sampler(fp64);
}

template <class Item>
Buffer upload(Device& device, const std::vector<Item>& items) {
  Buffer buffer = device.allocate(Space::device, std::ssize(items) * Index{sizeof(Item)});
  device.copy(Lane::compute, buffer.data(), items.data(), buffer.size());
  device.synchronize();
  return buffer;
}

class TraceObserver final : public Observer {
 public:
  TraceObserver(Device& device, Cadence cadence, const PaddedGrid& padded,
                std::span<const Point> positions, bool fp64, TraceDelivery delivery)
      : Observer(cadence),
        cells_(padded.grid().cells),
        receivers_(positions.size()),
        sampler_(sampler_for(device, fp64)),
        delivery_(std::move(delivery)) {
    std::vector<Footprint> footprints;
    for (int receiver = 0; const Point& position : positions) {
      const auto taps = padded.taps(position);
      footprints.push_back({window_of(taps[0]), window_of(taps[1])});
      for (const Tap& z : taps[2])
        shares_.push_back({{z.index, receiver}, static_cast<float>(z.weight)});
      ++receiver;
    }
    // In the order of memory.
    std::ranges::stable_sort(shares_, {}, [&](const Share& share) {
      const Footprint& at = footprints[share.patch.footprint];
      return std::array{share.patch.z, at.y.first, at.x.first};
    });
    std::vector<Patch> patches(shares_.size());
    std::ranges::transform(shares_, patches.begin(), &Share::patch);
    footprints_ = upload(device, footprints);
    patches_ = upload(device, patches);
  }

  [[nodiscard]] Index record_bytes() const override {
    return std::ssize(shares_) * Index{sizeof(float)};
  }

  void observe(const Rings& rings, PlaneRange planes, std::byte* record) override {
    const auto first_in = [&](int z) {
      return std::ranges::lower_bound(shares_, z, {}, [](const Share& s) { return s.patch.z; }) -
             shares_.begin();
    };
    const Index first = first_in(planes.begin);
    sampler_({rings[stencil::current_ring], cells_,
              reinterpret_cast<const Footprint*>(footprints_.data()),
              reinterpret_cast<const Patch*>(patches_.data()) + first, first_in(planes.end) - first,
              reinterpret_cast<float*>(record) + first});
  }

  void deliver(Index step, std::span<const std::byte> record) override {
    const auto* part = reinterpret_cast<const float*>(record.data());
    std::vector<float> values(receivers_);
    for (const Share& share : shares_) values[share.patch.footprint] += share.weight * *part++;
    delivery_(step, std::move(values));
  }

 private:
  struct Share {
    Patch patch;
    float weight;
  };

  Extent cells_;
  std::size_t receivers_;
  Sampler sampler_;
  TraceDelivery delivery_;
  std::vector<Share> shares_;
  Buffer footprints_, patches_;
};

}  // namespace

std::unique_ptr<Observer> observe_traces(const Instruments& instruments, Cadence cadence,
                                         const PaddedGrid& padded, std::span<const Point> positions,
                                         bool fp64, TraceDelivery delivery) {
  return std::make_unique<TraceObserver>(*instruments.device, cadence, padded, positions, fp64,
                                         std::move(delivery));
}

}  // namespace spillway::wave
