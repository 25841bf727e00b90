#include "sim/run/run.hpp"

#include "sim/output/checkpoint.hpp"
#include "sim/plan/cost_estimate.hpp"
#include "sim/setup/input_content.hpp"
#include "sim/run/loop.hpp"
#include "sim/run/resume.hpp"

namespace spillway {
namespace {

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

// Rank 0 alone writes the tables, the views and the summary, so some runs do without the others.
void require_shared_folder(const Case& study, const MpiCommunicator& comm, Console& console) {
  const Settings& settings = study.settings;
  const std::string reason = why_not_shared(settings.directory, comm);
  if (reason.empty()) return;
  if (settings.snapshots.is_on() || settings.checkpoints.is_on() || settings.wall_seconds) {
    throw AgreedError(Exit::failed, reason);
  }
  console.warn("the run cannot stop with a checkpoint: " + reason);
}

void announce_halos(const Case& study, const Simulation& simulation, Console& console) {
  if (simulation.domain().comm().size() == 1) return;
  const Fact halos = describe_halos(simulation);
  console.say({{"halos", halos.label + ": " + halos.text}});
  if (study.deck.values().at("memory.halo").text == "ipc" && halos.label != "ipc") {
    console.warn(
        "memory.halo is \"ipc\", which needs a state on the GPU and neighbours on the same "
        "node whose GPUs can reach each other; the rest goes through the host");
  }
}

void set_start(const Case& study, Simulation& simulation, IfPresent if_present, Console& console) {
  const PlaneRange owned = simulation.domain().owned();
  simulation.state().on_progress([&](int z) {
    check_interruption();
    console.show("setting up", static_cast<double>(z - owned.begin) / owned.size());
  });
  if (if_present != IfPresent::resume || !load_newest_checkpoint(study, simulation, console)) {
    simulation.start_afresh();
  }
  simulation.state().on_progress({});
}

}  // namespace

Outcome run_case(const Case& study, const MpiCommunicator& comm, const RunOptions& options, StopFlag& stop) {
  std::optional<SetUpPhase> set_up(stop);
  Console console(comm);
  std::optional<OutputFolder> folder;
  comm.on_root([&] {
    require_trace_folder(options.trace, study.settings.directory);
    folder.emplace(OutputNames{study.settings.directory}, options.if_present);
  });
  record_input_contents(study.deck, comm);
  if (options.if_present == IfPresent::resume && is_already_done(study, comm)) {
    console.say(fmt::format("{} holds a finished run; there is nothing to do",
                            study.settings.directory.string()));
    return {};
  }

  Machine machine = open_machine(comm, study.settings.backend);
  const Placement placement = place(study, comm, machine, comm.size());
  console.say(plan_facts(study, placement, machine.description));
  for (const WordList& warnings : {machine.warnings, plan_warnings(study, placement)}) {
    for (const std::string& warning : warnings) console.warn(warning);
  }
  const Domain domain = domain_of(study, comm, placement.plan);
  console.say(study.solver->prepare(domain));
  comm.on_root([&] { folder.value().claim(); });
  require_shared_folder(study, comm, console);

  ExecutionOptions execution = study.settings.execution;
  execution.trace = !options.trace.empty();
  Simulation simulation(*study.solver, domain, *machine.device, *placement.kernels, placement.plan,
                        execution);
  simulation.clock().end_at(study.settings.end_time);
  announce_halos(study, simulation, console);

  Outcome outcome;
  bool started = false;
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (comm.size() > 1 && dynamic_cast<const AgreedError*>(&error) == nullptr) throw;
      if (outcome.code == Exit::failed) return;
      outcome.code = error.code();
      outcome.message = error.what();
    }
  };
  attempt([&] {
    set_start(study, simulation, options.if_present, console);
    comm.agree(check_interruption);
    set_up.reset();
    outcome.reach(simulation.step(), simulation.clock());
    comm.on_root([&] {
      folder.value().start(physics_text(physics_of(study.deck, study.solver->problem())));
      set_summary_aside(OutputNames{study.settings.directory});
    });
    started = true;
    const StopWatcher watcher(stop, options.since_launch, study.settings.wall_seconds);
    run_loop(study, simulation, console, watcher, placement.plan, outcome);
  });
  if (!started) return outcome;
  const auto summarise = [&] {
    write_summary(study, machine, placement, simulation, outcome, console);
  };
  const Exit ending = outcome.code;
  attempt(summarise);
  const bool has_summary = outcome.code == ending;
  if (execution.trace) {
    const std::string trace = simulation.timeline()->text(comm);
    attempt([&] { comm.on_root([&] { replace_file(options.trace, trace); }); });
  }
  // If one of the solver's files could not be written, a summary can still say so.
  if (!has_summary) attempt(summarise);
  return outcome;
}

}  // namespace spillway
