// States that do not fit on the device, beside ones that do.
#include <future>

#include "io/base/quantities.hpp"
#include "io/base/spill_file.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/app/bench/benchmarks.hpp"
#include "sim/device/host_memory.hpp"

namespace spillway::bench {
namespace {

// The same for a streamed run and the resident one beside it: a card is faster in a short burst.
constexpr double timed_seconds = 2;

// For states of about a card's size: a flow that is quicker to set up than the vortex. Any device
// is given no more memory than an H100 has.
WordList card_sized(Bench& bench) {
  return {"initial.velocity=['sin(y)*cos(z)/2', 'sin(z)/2', 'x/20']", "initial.pressure=0",
          fmt::format("memory.device_budget={}", bench.scaled(find_card("h100").memory_bytes))};
}

// On as many of the same planes as a card holds with ease.
double resident_mlups(Bench& bench, Extent cells) {
  cells.z = std::min(cells.z, bench.scaled({512, 512, 512}).z);
  WordList overrides = card_sized(bench);
  overrides.back() = "memory.mode=resident";
  overrides.emplace_back("grid.sweep_axis=z");
  Trial trial = bench.trial(bench.make_case(flow_deck(), cells, overrides));
  const double mlups = trial.mlups(timed_seconds);
  bench.add({name_of(cells), mlups, "MLUPS", "the limit", bench.limit_mlups(trial.study()), 0,
             trial.describe()});
  return mlups;
}

void beside_resident(Bench& bench, Extent cells, const WordList& overrides, double target) {
  Case study = bench.make_case(flow_deck(), cells, overrides);
  const double resident = resident_mlups(bench, study.problem().grid.cells);
  Trial trial = bench.trial(std::move(study));
  const double mlups = trial.mlups(timed_seconds);
  const std::string state = format_bytes(trial.study().problem().state_bytes());
  bench.add({name_of(cells) + ", " + state, mlups, "MLUPS", "resident", resident, target,
             trial.describe()});
  bench.add({"  predicted", trial.expected_mlups(), "MLUPS", "measured", mlups});
  bench.add({"  from the deck to the first step", trial.setup_seconds(), "s"});
}

WordList with_budgets(Bench& bench, Index device, Index host) {
  WordList overrides = card_sized(bench);
  overrides.insert(overrides.end(), {fmt::format("memory.device_budget={}", bench.scaled(device)),
                                     fmt::format("memory.host_budget={}", bench.scaled(host))});
  return overrides;
}

// Bytes read and written in a second, with as many of each and several requests at once.
double disk_rate(Bench& bench) {
  constexpr int streams = 8, pieces = 16;
  const Index piece = round_up(bench.scaled(16 * MiB), SpillFile::alignment);
  const SpillFile file(".", piece * streams * pieces);
  const Buffer memory = allocate_pages(piece * streams);
  std::ranges::fill(memory.bytes(), std::byte{0xA7});
  const auto pass = [&](bool reads) {
    const Stopwatch watch;
    std::vector<std::future<void>> moves;
    moves.reserve(streams);
    for (Index stream = 0; stream < streams; ++stream) {
      moves.push_back(std::async(std::launch::async, [&, stream] {
        const auto bytes = memory.bytes().subspan(stream * piece, piece);
        for (Index at = stream * pieces * piece; at < (stream + 1) * pieces * piece; at += piece)
          reads&& stream % 2 == 0 ? file.read(at, bytes) : file.write(at, bytes);
      }));
    }
    for (std::future<void>& move : moves) move.get();
    return static_cast<double>(piece * streams * pieces) / watch.seconds();
  };
  pass(false);
  return pass(true);
}

}  // namespace

void budget(Bench& bench) {
  const Extent cells = bench.scaled({512, 512, 4096});
  WordList overrides = card_sized(bench);
  overrides.back() = budget_for(bench.make_case(flow_deck(), cells), 0.1);
  beside_resident(bench, cells, overrides, 0.96);
}

void large(Bench& bench) {
  beside_resident(bench, bench.scaled({1024, 1024, 2400}), card_sized(bench), 0.96);
}

void shared(Bench& bench) {
  beside_resident(bench, bench.scaled({1024, 1024, 2400}), with_budgets(bench, 78 * GiB, 50 * GiB),
                  0.95);
}

void beyond(Bench& bench) {
  beside_resident(bench, bench.scaled({1024, 1024, 4000}), with_budgets(bench, 78 * GiB, 112 * GiB),
                  0.9);
}

void flat(Bench& bench) {
  WordList overrides = with_budgets(bench, 20 * GiB, 112 * GiB);
  overrides.emplace_back("grid.sweep_axis=y");  // As `auto` does at the full size.
  beside_resident(bench, bench.scaled({4096, 4096, 128}), overrides, 0.9);
}

void spill(Bench& bench) {
  const double rate = disk_rate(bench);
  bench.add({"the disk, reading and writing at once", rate * 1e-9, "GB/s"});
  const Extent cells = bench.scaled({256, 256, 6144});
  const Case whole = bench.make_case(flow_deck(), cells);
  Trial trial = bench.trial(
      bench.make_case(flow_deck(), cells,
                      {budget_for(whole, 0.125), "memory.spill_directory=.",
                       fmt::format("memory.host_budget={}", whole.problem().state_bytes() / 8)}));
  const Plan& plan = trial.placement().plan;
  const double pass = std::max(2 * static_cast<double>(plan.footprint.disk) / rate,
                               plan.sweep.depth * plan.resident_seconds_per_step);
  bench.add({name_of(cells) + ", " + format_bytes(whole.problem().state_bytes()), trial.mlups(),
             "MLUPS", "the bound",
             static_cast<double>(cells.volume()) * plan.sweep.depth / pass * 1e-6, 0.8,
             trial.describe()});
}

void sizes(Bench& bench) {
  for (const int planes : {64, 1900, 2100}) {
    const Extent cells = bench.scaled({1024, 1024, planes});
    Trial trial = bench.trial(bench.make_case(flow_deck(), cells, card_sized(bench)));
    bench.add({name_of(cells) + ", " + format_bytes(trial.study().problem().state_bytes()),
               trial.mlups(), "MLUPS", "the limit", bench.limit_mlups(trial.study()), 0,
               trial.describe()});
  }
}

// To be run on one rank and on two, and compared.
void ranks(Bench& bench) {
  const auto add = [&](Extent cells, const WordList& overrides) {
    Trial trial = bench.trial(bench.make_case(flow_deck(), bench.scaled(cells), overrides));
    bench.add({name_of(bench.scaled(cells)), trial.mlups(1.5), "MLUPS", "the limit",
               bench.limit_mlups(trial.study()), 0,
               fmt::format("{}, {:.1f} % repeated", trial.describe(),
                           100 * trial.placement().plan.repeated_work)});
  };
  add({512, 512, 2048}, with_budgets(bench, 4 * GiB, 48 * GiB));
  add({512, 512, 512}, {"memory.mode=resident", "memory.halo=host"});
}

void sweep(Bench& bench) {
  const Extent cells = bench.scaled({256, 256, 4096});
  const double resident = resident_mlups(bench, cells);
  const auto add = [&](const std::string& name, const WordList& overrides,
                       const ExecutionOptions& execution) {
    Case study = bench.make_case(flow_deck(), cells, overrides);
    study.settings.execution = execution;
    Trial trial = bench.trial(std::move(study));
    const double mlups = trial.mlups(0.3);
    const bool modelled = execution.overlap && !execution.zero_copy;
    bench.add({name, mlups, "MLUPS", "resident", resident, 0,
               trial.describe() +
                   (modelled ? fmt::format(", predicted {:.0f}", trial.expected_mlups()) : "")});
  };
  add("zero-copy", {"memory.mode=resident"}, {.zero_copy = true});
  for (const int depth : {2, 8, 32, 64, 128}) {
    const WordList overrides{"memory.mode=streamed",
                             fmt::format("memory.steps_per_pass={}", depth)};
    add(fmt::format("{} steps per pass", depth), overrides, {});
    if (depth == 8 || depth == 64) add("  without overlap", overrides, {.overlap = false});
  }
  for (const int parts : {40, 20, 10, 4}) {
    if (cells.z / parts < 16) continue;  // No window would fit.
    add(fmt::format("a budget of 1/{} of the state", parts),
        {"memory.mode=streamed", budget_for(bench.make_case(flow_deck(), cells), 1.0 / parts)}, {});
  }
}

}  // namespace spillway::bench
