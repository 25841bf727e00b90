// The link and the disk.
#include <unistd.h>

#include "io/base/quantities.hpp"
#include "sim/app/bench/benchmarks.hpp"
#include "sim/device/host_memory.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/output/digest.hpp"
#include "sim/output/pending_files.hpp"
#include "sim/plan/calibration.hpp"

namespace spillway::bench {

void transfers(Bench& bench) {
  Device& device = bench.device();
  const Index bytes = bench.scaled(512 * MiB);
  const Buffer pageable = allocate_pages(bytes);
  const Stopwatch pinning;
  const Buffer pinned = device.allocate(Space::host, 2 * bytes);
  const double pin_rate = 2 * static_cast<double>(bytes) / pinning.seconds();
  const Buffer card = device.allocate(Space::device, 2 * bytes);
  device.fill(Stream::compute, card.data(), 0xA7, card.size());

  const auto add = [&](const char* name, const std::function<void()>& work) {
    bench.add({name, static_cast<double>(bytes) / time_work(device, work, 0.15) * 1e-9, "GB/s"});
  };
  const auto up = [&] { device.copy(Stream::upload, card.data(), pinned.data(), bytes); };
  const auto down = [&] {
    device.copy(Stream::download, pinned.data() + bytes, card.data() + bytes, bytes);
  };
  add("pageable, to the device",
      [&] { device.copy(Stream::upload, card.data(), pageable.data(), bytes); });
  add("pageable, to the host",
      [&] { device.copy(Stream::download, pageable.data(), card.data(), bytes); });
  add("pinned, to the device", up);
  add("pinned, to the host", down);
  add("pinned, both ways at once, each", [&] { up(), down(); });
  add("zero-copy, a kernel reads the host",
      [&] { device.copy_by_kernel(card.data(), pinned.data(), bytes); });
  add("zero-copy, a kernel writes the host",
      [&] { device.copy_by_kernel(pinned.data(), card.data(), bytes); });
  bench.add({"device to device, read plus written", bench.bandwidth() * 1e-9, "GB/s"});
  bench.add({"allocating pinned memory", pin_rate * 1e-9, "GB/s"});
}

void behind(Bench& bench) {
  constexpr int rounds = 2, batches = 10;
  const MpiCommunicator& comm = bench.comm();
  const Extent cells = bench.scaled({512, 512, 512});
  const auto steps = static_cast<Index>(2000 * bench.patience());
  Trial trial = bench.trial(bench.make_case(flow_deck(), cells));
  const double alone = trial.mlups(1);
  Simulation& simulation = trial.simulation();
  const Index bytes = trial.study().problem().checkpoint_bytes();
  const auto file = [id = comm.from_rank(::getpid())](int round) {
    return fmt::format("spillway-bench-{}-{}.h5", id, round);
  };
  PendingFiles pending(comm, divide_up<Index>(bytes, comm.size()));
  double stalled = 0;
  const Stopwatch watch;
  for (int round = 0; round < rounds; ++round) {
    const Stopwatch stall;
    pending.add(
        bytes, true,
        [&](auto spool) {
          return start_checkpoint(file(round), simulation, {}, flow_deck(), spool);
        },
        [&, round] { comm.on_root([&] { pending.remove({file(round - 1)}); }); });
    stalled += stall.seconds();
    // As a run does, it looks at its files between batches of steps.
    for (int batch = 0; batch < batches; ++batch) {
      trial.advance_to(simulation.step() + steps / batches);
      pending.publish(batch + 1 == batches);
    }
  }
  const double mlups =
      static_cast<double>(cells.volume() * steps * rounds) / comm.max(watch.seconds()) * 1e-6;
  comm.on_root([&] { std::filesystem::remove(file(rounds - 1)); });
  bench.add({name_of(cells) + ", with checkpoints", mlups, "MLUPS", "no output", alone, 0.95});
  bench.add({"  copying the state", stalled / rounds, "s"});
}

void checkpoint(Bench& bench) {
  const MpiCommunicator& comm = bench.comm();
  Trial trial = bench.trial(bench.make_case(flow_deck(), bench.scaled({512, 512, 512})));
  Simulation& simulation = trial.simulation();
  const Index bytes = trial.study().problem().checkpoint_bytes();
  const std::string file = fmt::format("spillway-bench-{}.h5", comm.from_rank(::getpid()));
  const auto rate = [&](const std::function<void()>& work) {
    const Stopwatch watch;
    work();
    return static_cast<double>(bytes) / comm.max(watch.seconds()) * 1e-9;
  };

  double plain = 0;
  comm.on_root([&] { plain = measure_write_rate(".", bytes) * 1e-9; });
  bench.add({"a plain write and sync of " + format_bytes(bytes), plain, "GB/s"});
  const Checksum before = digest_of(simulation).total(FieldKind::state);
  bench.add({"a checkpoint",
             rate([&] { start_checkpoint(file, simulation, {}, flow_deck())->publish(); }), "GB/s",
             "plain", plain, 0.8});
  trial.mlups(0.01);
  const double reading = rate([&] { read_checkpoint_state(file, simulation); });
  comm.on_root([&] { std::filesystem::remove(file); });
  if (digest_of(simulation).total(FieldKind::state) != before) {
    throw AgreedError(Exit::failed, "the checkpoint did not restore the state");
  }
  bench.add({.name = "reading it back",
             .value = reading,
             .unit = "GB/s",
             .note = "perhaps from the page cache"});
}

}  // namespace spillway::bench
