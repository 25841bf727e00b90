#include "sim/engine/run.hpp"

#include "sim/engine/checkpoint.hpp"
#include "sim/engine/forecast.hpp"
#include "sim/engine/outputs.hpp"
#include "sim/engine/resume.hpp"
#include "sim/engine/stop.hpp"

namespace spillway {
namespace {

// The host looks up this often, or after each pass if that is longer, to show progress and to hear
// signals. Where it does so changes no result.
constexpr double stretch_seconds = 0.2;

class Loop {
 public:
  Loop(const Job& job, Simulation& simulation, Console& console, const StopWatcher& stop,
       const Plan& plan, Outcome& outcome)
      : job_(job),
        simulation_(simulation),
        world_(simulation.domain().world()),
        console_(console),
        stop_(stop),
        outputs_(job, simulation, console),
        outcome_(outcome),
        depth_(plan.sweep.depth),
        seconds_per_step_(plan.seconds_per_step) {}

  void run() {
    while (!at_end()) {
      if (const auto fault = advance()) {
        if (fault->setback.empty()) return diverge(*fault);
        go_back(*fault);
      }
      if (at_end()) break;
      if (simulation_.step() > simulation_.replay_until()) outputs_.write_due(false);
      if (const auto reason = stop_.reason(world_, seconds_to_go_on())) return stop(*reason);
    }
    outputs_.write_due(true);
    if (const auto convergence = this->convergence(); convergence && !convergence->reached) {
      outcome_.code = Exit::unconverged;
      outcome_.message = fmt::format(
          "the run ended before it converged: {}. Set a later end or a "
          "looser tolerance, and run again with --resume",
          convergence->status);
      // Without one, going on would mean starting again.
      outputs_.write_checkpoint();
    }
  }

 private:
  [[nodiscard]] std::optional<Convergence> convergence() const {
    return job_.solver->convergence(simulation_.step());
  }

  [[nodiscard]] bool at_end() const {
    return simulation_.step() >= job_.settings.last_step ||
           simulation_.clock().has_ended(simulation_.step()) ||
           convergence().value_or(Convergence{}).reached;
  }

  [[nodiscard]] Index next_pause() const {
    return std::min({job_.settings.last_step, outputs_.next_pause(),
                     convergence().value_or(Convergence{}).next_test});
  }

  [[nodiscard]] Index stretch_steps() const {
    if (simulation_.clock().is_paced()) return depth_;
    // Stretches grow from one pass, since the plan knows nothing of what else uses the device.
    const Index by_time = std::llround(stretch_seconds / seconds_per_step_);
    return std::max<Index>(depth_, std::min(by_time, 4 * outcome_.steps_taken));
  }

  std::optional<Fault> advance() {
    const Stopwatch watch;
    const Index from = simulation_.step();
    const auto fault = simulation_.advance(next_pause(), stretch_steps());
    const double seconds = world_.max(watch.seconds());
    const Index steps = simulation_.step() - from;
    seconds_per_step_ = seconds / static_cast<double>(steps);
    outcome_.reach(simulation_.step(), simulation_.clock());
    outcome_.steps_taken += steps;
    outcome_.stepping_seconds += seconds;
    show_progress();
    return fault;
  }

  void show_progress() {
    const Index step = simulation_.step(), last = job_.settings.last_step;
    Convergence ahead = convergence().value_or(Convergence{});
    std::optional<double> share_done;
    if (const Index end = simulation_.clock().likely_end(step); end < last) {
      ahead.likely_end = end;
      ahead.status = fmt::format("time {:.4g} of {:.4g}", outcome_.time, job_.settings.end_time);
      share_done = outcome_.time / job_.settings.end_time;
    }
    console_.show({step, std::min(last, ahead.likely_end), ahead.likely_end < last,
                   static_cast<double>(outcome_.steps_taken) / outcome_.stepping_seconds,
                   outcome_.mlups(job_.solver->problem()), ahead.status, share_done});
  }

  // The replay repeats its steps to the bit, so the rows and frames that they gave are kept.
  void go_back(const Fault& fault) {
    outputs_.flush_tables();
    ++outcome_.replays;
    console_.warn(fmt::format(
        "{} at step {}; replaying from the last checkpoint, or the start, to go on with shorter "
        "steps. If that happens often, lower run.cfl or set output.checkpoint_every",
        fault.setback, fault.step));
    if (!load_newest_checkpoint(job_, simulation_, console_)) {
      job_.solver->restore({});
      simulation_.start_afresh();
    }
    outcome_.reach(simulation_.step(), simulation_.clock());
  }

  // One more stretch, then a checkpoint and the summary. Disks are uneven, so the margin is wide.
  double seconds_to_go_on() {
    if (!stop_.has_deadline()) return 0;
    const Index steps = std::min(stretch_steps(), next_pause() - simulation_.step());
    return 1.25 * static_cast<double>(steps) * seconds_per_step_ +
           1.5 * outputs_.seconds_to_stop_at(simulation_.step() + steps) + 0.5;
  }

  void stop(const std::string& reason) {
    outputs_.write_checkpoint();
    outcome_.code = Exit::stopped;
    outcome_.message =
        fmt::format("stopped for {} at step {}, with a checkpoint; run again with --resume", reason,
                    simulation_.step());
  }

  void diverge(const Fault& fault) {
    outputs_.flush_tables();
    const Problem& problem = job_.solver->problem();
    const auto [i, j, k] = fault.cell;
    const Point at = problem.grid.centre(i, j, k);
    outcome_.code = Exit::diverged;
    outcome_.reach(fault.step, simulation_.clock());
    outcome_.message = fmt::format(
        "the solution diverged at step {} (time {:.6g}) in cell [{}, {}, {}], at ({:.6g}, {:.6g}, "
        "{:.6g}); {}",
        fault.step, outcome_.time, i, j, k, at[0], at[1], at[2], job_.solver->remedy());
  }

  const Job& job_;
  Simulation& simulation_;
  const World& world_;
  Console& console_;
  const StopWatcher& stop_;
  Outputs outputs_;
  Outcome& outcome_;
  int depth_;
  double seconds_per_step_;
};

// The trace is written last, which is too late to learn that it cannot be.
void require_trace_folder(const std::filesystem::path& trace,
                          const std::filesystem::path& results) {
  namespace fs = std::filesystem;
  if (trace.empty()) return;
  const fs::path folder = fs::absolute(trace).parent_path();
  const bool will_exist =
      fs::is_directory(folder) || fs::absolute(results / trace.filename()).lexically_normal() ==
                                      fs::absolute(trace).lexically_normal();
  if (will_exist && !fs::is_directory(trace)) return;
  throw bad_input("--trace {}: name a file in a folder that exists, or in the output folder",
                  trace.string());
}

void announce_halos(const Job& job, const Simulation& simulation, Console& console) {
  if (simulation.domain().world().size() == 1) return;
  const Fact halos = describe_halos(simulation);
  console.say({{"halos", halos.label + ": " + halos.text}});
  if (job.deck.values().at("memory.halo").text == "ipc" && halos.label != "ipc") {
    console.warn(
        "memory.halo is \"ipc\", which needs a state on the GPU and neighbours on the same "
        "node whose GPUs can reach each other; the rest goes through the host");
  }
}

void set_start(const Job& job, Simulation& simulation, IfPresent if_present, Console& console) {
  const PlaneRange owned = simulation.domain().owned();
  simulation.state().on_progress([&](int z) {
    console.show("setting up", static_cast<double>(z - owned.begin) / owned.size());
  });
  if (if_present != IfPresent::resume || !load_newest_checkpoint(job, simulation, console)) {
    simulation.start_afresh();
  }
  simulation.state().on_progress({});
}

}  // namespace

Outcome run_job(const Job& job, const World& world, const RunOptions& options) {
  Console console(world);
  std::optional<OutputFolder> folder;
  world.on_root([&] {
    require_trace_folder(options.trace, job.settings.directory);
    folder.emplace(OutputNames{job.settings.directory}, options.if_present);
  });
  if (options.if_present == IfPresent::resume && is_already_done(job, world)) {
    console.say(fmt::format("{} holds a finished run; there is nothing to do",
                            job.settings.directory.string()));
    return {};
  }

  Machine machine = open_machine(world, job.settings.backend);
  const Placement placement = place(job, world, machine, world.size());
  console.say(plan_facts(job, placement, machine.description));
  for (const WordList& warnings : {machine.warnings, plan_warnings(job, placement)}) {
    for (const std::string& warning : warnings) console.warn(warning);
  }
  const Domain domain = domain_of(job, world, placement.plan);
  console.say(job.solver->prepare(domain));
  world.on_root([&] { folder.value().claim(); });

  Tuning tuning = job.settings.tuning;
  tuning.trace = !options.trace.empty();
  Simulation simulation(*job.solver, domain, *machine.device, *placement.kernels, placement.plan,
                        tuning);
  simulation.clock().end_at(job.settings.end_time);
  announce_halos(job, simulation, console);

  Outcome outcome;
  bool started = false;
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (world.size() > 1 && dynamic_cast<const AgreedError*>(&error) == nullptr) throw;
      if (outcome.code == Exit::failed) return;
      outcome.code = error.code();
      outcome.message = error.what();
    }
  };
  attempt([&] {
    set_start(job, simulation, options.if_present, console);
    started = true;
    outcome.reach(simulation.step(), simulation.clock());
    world.on_root(
        [&] { folder.value().start(physics_text(physics_of(job.deck, job.solver->problem()))); });
    const StopWatcher stop(options.since_launch, job.settings.wall_seconds);
    Loop loop(job, simulation, console, stop, placement.plan, outcome);
    outcome.setup_seconds = options.since_launch.seconds();
    loop.run();
  });
  if (started)
    attempt([&] { write_summary(job, machine, placement, simulation, outcome, console); });
  if (started && tuning.trace) {
    const std::string trace = simulation.timeline()->text(world);
    attempt([&] { world.on_root([&] { replace_file(options.trace, trace); }); });
  }
  return outcome;
}

}  // namespace spillway
