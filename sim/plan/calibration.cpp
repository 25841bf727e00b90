#include "sim/plan/calibration.hpp"

#include "io/base/quantities.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/comm/halo.hpp"
#include "sim/comm/shared_pages.hpp"
#include "sim/device/host_memory.hpp"

namespace spillway {
namespace {

// Enough cells to fill the device for far longer than a launch takes.
constexpr Index gpu_trial_cells = Index{1} << 25, cpu_trial_cells = Index{1} << 20;
// Short trials are noisy, so a tile must beat those that its driver lists before it by this much.
constexpr double clearly_faster = 1.02;

// One step on a uniform state, in the middle of the grid: floors and sponges are not typical.
class Trial {
 public:
  Trial(Device& device, const ModelKernels& kernels, const Problem& problem, int planes)
      : device_(device),
        kernels_(kernels),
        step_(problem.step),
        first_((problem.grid.cells.z - planes) / 2) {
    const int slots = planes + 2 * step_.radius * fusable_steps(kernels);
    FieldViews views;
    for (const FieldId id : problem.fields.all()) {
      const Field& field = problem.fields[id];
      if (field.kind == FieldKind::sparse) continue;
      // Kernels may divide by a coefficient. These bytes make an ordinary number in any precision.
      const bool is_coefficient = field.kind == FieldKind::constant &&
                                  (field.type == ValueType::f32 || field.type == ValueType::f64);
      const Index plane_bytes = problem.plane_bytes(id);
      views.set(
          id, RingView{filled(slots * plane_bytes, is_coefficient ? 0x3F : 0), plane_bytes, slots});
      fill_components(views[id], field.trial_bytes);
      if (problem.packing != nullptr && field.kind == FieldKind::constant)
        fill_planes(views[id], problem.packing->trial_plane());
    }
    const FaultLog fault{reinterpret_cast<FaultKey*>(filled(sizeof(FaultKey), 0))};
    for (const Stage& stage : step_.stages) {
      for (const auto& [physics, index] : stage.calls)
        tasks_.push_back(
            {kernels_[physics].get(),
             {.rings = step_.bindings[physics].bind(views), .stage = index, .fault = fault}});
    }
  }

  double seconds_per_stage(int planes, double seconds, int steps = 1) {
    for (auto& [kernels, task] : tasks_)
      task.planes = {first_, first_ + planes}, task.steps = steps;
    const auto step = [&] {
      for (const auto& [kernels, task] : tasks_) kernels->advance(task);
    };
    return time_work(device_, step, seconds) / step_.stages_in(steps);
  }

  // Leaves `kernels` on their fastest tile, and returns that and its time.
  std::pair<int, double> choose_tile(Kernels& kernels, int planes, double seconds) {
    std::pair<int, double> best{0, INFINITY};
    for (int tile = 0; tile < std::ssize(kernels.tiles()); ++tile) {
      kernels.use_tile(tile);
      const double time = seconds_per_stage(planes, seconds);
      if (time * clearly_faster < best.second) best = {tile, time};
    }
    kernels.use_tile(best.first);
    return best;
  }

 private:
  std::byte* filled(Index bytes, std::uint8_t value) {
    std::byte* data = buffers_.emplace_back(device_.allocate(Space::scratch, bytes)).data();
    device_.fill(Stream::compute, data, value, bytes);
    return data;
  }

  void fill_planes(const RingView& ring, const std::vector<std::byte>& plane) {
    for (int slot = 0; slot < ring.slots; ++slot)
      device_.copy(Stream::compute, ring.slot(slot), plane.data(), ring.plane_bytes);
    device_.synchronize();
  }

  void fill_components(const RingView& ring, const std::vector<std::uint8_t>& values) {
    if (values.empty()) return;
    const Index bytes = ring.plane_bytes / std::ssize(values);
    for (Index i = 0; i < ring.slots * std::ssize(values); ++i) {
      device_.fill(Stream::compute, ring.data + i * bytes, values[i % values.size()], bytes);
    }
  }

  Device& device_;
  const ModelKernels& kernels_;
  const StepSpec& step_;
  int first_;
  std::vector<Buffer> buffers_;
  std::vector<std::pair<Kernels*, StageTask>> tasks_;
};

}  // namespace

double time_work(Device& device, const std::function<void()>& work, double seconds) {
  constexpr int samples = 3;
  const auto time = [&](int repeats) {
    device.synchronize();
    const Stopwatch watch;
    for (int i = 0; i < repeats; ++i) work();
    device.synchronize();
    return watch.seconds() / repeats;
  };
  const double first = time(1);
  if (first > 2 * seconds) return time(1);
  const auto repeats = static_cast<int>(std::clamp(seconds / samples / first, 1.0, 1000.0));
  std::array<double, samples> times{};
  for (double& sample : times) sample = time(repeats);
  std::ranges::sort(times);
  return times[samples / 2];
}

double copy_bandwidth(Device& device) {
  const Index bytes =
      std::clamp(device.spare_bytes() / 4, MiB, device.is_gpu() ? 4 * GiB : 512 * MiB);
  const Buffer from = device.allocate(Space::device, bytes),
               to = device.allocate(Space::device, bytes);
  device.fill(Stream::compute, from.data(), 0xA7, bytes);
  const auto copy = [&] { device.copy(Stream::compute, to.data(), from.data(), bytes); };
  return 2 * static_cast<double>(bytes) / time_work(device, copy, 0.1);
}

void measure_copies(Device& device, Index bytes, Rates& rates) {
  const Buffer host = device.allocate(Space::host, 2 * bytes);
  const Buffer card = device.allocate(Space::device, 2 * bytes);
  const auto rate = [&](const std::function<void()>& work) {
    return static_cast<double>(bytes) / time_work(device, work, device.is_gpu() ? 0.03 : 0.003);
  };
  const auto up = [&] { device.copy(Stream::upload, card.data(), host.data(), bytes); };
  rates.link_alone = rates.link_both = rates.host_copy = rate(up);
  rates.device_copy =
      2 * rate([&] { device.copy(Stream::compute, card.data(), card.data() + bytes, bytes); });
  if (!device.is_gpu()) return;
  rates.link_both = rate([&] {
    up();
    device.copy(Stream::download, host.data() + bytes, card.data() + bytes, bytes);
  });
  rates.host_copy = rate([&] { copy_in_parallel(host.data(), host.data() + bytes, bytes); });
}

void measure_halos(const MpiCommunicator& comm, Device& device, Index bytes, HaloPath path,
                   Rates& rates) {
  // Each rank owns one plane, which the next rank takes as its ghost.
  const Domain domain(comm, comm.size(), true, 1);
  const auto rate = [&](Space space) {
    Buffer planes;
    comm.agree([&] { planes = device.allocate(space, 3 * bytes); });
    const RingView array{planes.data(), bytes, 3, domain.stored().begin};
    const HaloEnds ends{{array}, {array}};
    const auto halo = space == Space::host ? make_host_halo(domain, device, {ends, ends})
                                           : make_staged_halo(domain, device, bytes, path);
    double least = INFINITY;
    for (int trial = 0; trial < 3; ++trial) {
      comm.barrier();
      const Stopwatch watch;
      halo->start(Side::low, 1, {&array, 1}, Stream::download);
      halo->finish(Side::low, 1, {&array, 1}, Stream::upload);
      device.synchronize();
      least = std::min(least, comm.max(watch.seconds()));
    }
    return static_cast<double>(bytes) / std::max(least - rates.exchange_seconds, least / 4);
  };
  const int below = wrap(comm.rank() - 1, comm.size());
  rates.shares_pages = !comm.any(SharedPages(comm, device, KiB, {below}).of(below) == nullptr);
  rates.network = rate(Space::host);
  rates.peer = rate(Space::device);
}

Calibration calibrate(Device& device, const ModelKernels& kernels, const Problem& problem,
                      int planes, Index budget) {
  const bool gpu = device.is_gpu();
  const int radius = problem.step.radius;
  const Index area = problem.grid.cells.area();
  const Index plane_bytes = problem.persistent_plane_bytes() +
                            problem.plane_bytes(FieldKind::scratch) +
                            problem.plane_bytes(FieldKind::ends);
  const Index wanted =
      std::max<Index>(gpu ? 16 * radius : 4, (gpu ? gpu_trial_cells : cpu_trial_cells) / area);
  const Index affordable = budget / plane_bytes - Index{2} * radius * fusable_steps(kernels);
  const auto thick = static_cast<int>(std::clamp<Index>(std::min(wanted, affordable), 1, planes));
  // Other processes interrupt a CPU. With one plane, their time cannot pass for a launch's cost.
  const int thin = gpu ? divide_up(thick, 4) : 1;
  const double seconds = gpu ? 0.02 : 0.005;

  Calibration result;
  Rates& rates = result.rates;
  {
    Trial trial(device, kernels, problem, thick);
    // A GPU that has been idle needs a moment to raise its clock.
    if (gpu) trial.seconds_per_stage(thick, 2 * seconds);
    double best = 0;
    for (const auto& own : kernels)
      std::tie(result.tiles.emplace_back(), best) = trial.choose_tile(*own, thick, seconds);
    const double slope =
        thin < thick ? (best - trial.seconds_per_stage(thin, seconds)) / (thick - thin) : 0;
    // Noise must not make planes look free, nor launches.
    rates.plane_seconds = std::clamp(slope, 0.5 * best / thick, 0.995 * best / thick);
    rates.stage_seconds = best - thick * rates.plane_seconds;
    if (const int steps = fusable_steps(kernels); steps > 1) {
      rates.fused_steps = steps;
      rates.fused_gain =
          rates.fused_seconds(problem, thick) / trial.seconds_per_stage(thick, seconds, steps);
    }
  }
  device.synchronize();
  const Index copy_bytes =
      std::min({gpu ? 128 * MiB : 32 * MiB, budget / 2, problem.state_bytes()});
  measure_copies(device, std::max(copy_bytes, KiB), rates);
  rates.fp64_rate = device.fp64_rate();
  rates.network = assumed_network_rate;
  rates.exchange_seconds = assumed_exchange_seconds;
  rates.overlaps = gpu;
  return result;
}

}  // namespace spillway
