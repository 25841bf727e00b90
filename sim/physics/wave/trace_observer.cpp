#include "sim/physics/wave/trace_observer.hpp"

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

// A record holds one number for each plane of each receiver, interpolated along x and y.
class TraceSampler {
 public:
  TraceSampler(Device& device, const Acoustics& waves, std::span<const Point> positions)
      : state_(waves.scalar()),
        density_(waves.density()),
        cells_(waves.shot().padded.grid().cells),
        sampler_(sampler_for(device, waves.shot().fp64)) {
    std::vector<Footprint> footprints(positions.size());
    columns_.resize(positions.size());
    // In a survey, a GPU waits for this before each shot.
#pragma omp parallel for if (positions.size() > 64)
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const auto taps = waves.shot().padded.taps(positions[i]);
      footprints[i] = {window_of(taps[0]), window_of(taps[1])};
      columns_[i].along_z = window_of(taps[2]);
    }
    std::vector<Patch> patches;
    for (int receiver = 0; const Column& column : columns_) {
      for (int k = 0; k < column.along_z.count; ++k)
        patches.push_back({(column.along_z.first + k) % cells_.z, receiver});
      ++receiver;
    }
    // In the order of memory.
    std::ranges::stable_sort(patches, {}, [&](const Patch& patch) {
      const Footprint& at = footprints[patch.footprint];
      return std::array{patch.z, at.y.first, at.x.first};
    });
    for (const Patch& patch : patches) {
      Column& column = columns_[patch.footprint];
      column.patch[wrap(patch.z - column.along_z.first, cells_.z)] =
          static_cast<int>(planes_.size());
      planes_.push_back(patch.z);
    }
    footprints_ = upload<Footprint>(device, footprints);
    patches_ = upload<Patch>(device, patches);
  }

  [[nodiscard]] Index parts() const { return std::ssize(planes_); }

  void sample(Index /*step*/, const FieldViews& views, PlaneRange planes, float* record) const {
    const auto first_in = [&](int z) {
      return std::ranges::lower_bound(planes_, z) - planes_.begin();
    };
    const Index first = first_in(planes.begin);
    sampler_({views[state_], views[density_], cells_,
              reinterpret_cast<const Footprint*>(footprints_.data()),
              reinterpret_cast<const Patch*>(patches_.data()) + first, first_in(planes.end) - first,
              record + first});
  }

  // A GPU waits while this runs.
  [[nodiscard]] std::vector<float> join(std::span<const float> parts) const {
    std::vector<float> values(columns_.size());
#pragma omp parallel for if (columns_.size() > 2048)
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto& [along_z, patch] = columns_[i];
      float sum = 0;
      for (int k = 0; k < along_z.count; ++k) sum += along_z.weight[k] * parts[patch[k]];
      values[i] = sum;
    }
    return values;
  }

 private:
  // A receiver's planes, and where their parts are in the record.
  struct Column {
    Window along_z;
    int patch[most_taps] = {};
  };

  FieldId state_, density_;
  Extent cells_;
  Sampler sampler_;
  std::vector<Column> columns_;
  std::vector<int> planes_;  // Of each patch.
  Buffer footprints_, patches_;
};

}  // namespace

std::unique_ptr<Observer> observe_traces(const ObserverContext& context, OutputInterval interval,
                                         const Acoustics& waves, std::span<const Point> positions,
                                         TraceDelivery delivery) {
  const auto sampler = std::make_shared<TraceSampler>(context.device, waves, positions);
  return std::make_unique<RecordObserver<float>>(
      interval, sampler->parts(), std::bind_front(&TraceSampler::sample, sampler),
      [sampler, delivery = std::move(delivery)](Index step, auto parts) {
        delivery(step, sampler->join(parts));
      });
}

}  // namespace spillway::wave
