#include "sim/run/run.hpp"

#include "sim/output/checkpoint.hpp"
#include "sim/plan/plan_report.hpp"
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
void require_shared_folder(const Case& study, const MpiCommunicator& comm, RunLog& log) {
  const Settings& settings = study.settings;
  const std::string reason = why_not_shared(settings.directory, comm);
  if (reason.empty()) return;
  if (settings.snapshots.is_on() || settings.checkpoints.is_on() || settings.wall_seconds) {
    throw AgreedError(Exit::failed, reason);
  }
  log.warn("the run cannot stop with a checkpoint: " + reason);
}

void announce_halos(const Case& study, Simulation& simulation, RunLog& log) {
  if (simulation.domain().comm().size() == 1) return;
  const Fact halos = describe_halos(simulation);
  log.state({{"halos", halos.label + ": " + halos.text}});
  if (study.settings.expects_ipc && halos.label != "ipc") {
    log.warn(
        "memory.halo is \"ipc\", which needs a state on the GPU and neighbours on the same "
        "node whose GPUs can reach each other; the rest goes through the host");
  }
}

void set_start(const Case& study, Simulation& simulation, IfPresent if_present, RunLog& log) {
  const PlaneRange owned = simulation.domain().owned();
  simulation.state().on_progress([&](int z) {
    check_interruption();
    log.reporter().show("setting up", static_cast<double>(z - owned.begin) / owned.size());
  });
  if (if_present != IfPresent::resume || !load_newest_checkpoint(study, simulation, log)) {
    simulation.start_afresh();
  }
  simulation.state().on_progress({});
}

}  // namespace

Outcome run_case(const Case& study, const RunOptions& options, const RunContext& context) {
  const MpiCommunicator& comm = context.comm;
  const OutputNames names{study.settings.directory};
  std::optional<SetUpPhase> set_up(context.stop);
  RunLog log(context.reporter);
  std::optional<OutputFolder> folder;
  comm.on_root([&] {
    require_trace_folder(options.trace, study.settings.directory);
    folder.emplace(names, options.if_present);
  });
  if (options.if_present == IfPresent::resume && is_already_done(study, comm)) {
    log.reporter().say(fmt::format("{} holds a finished run; there is nothing to do",
                                   study.settings.directory.string()));
    return {};
  }

  std::optional<Machine> own;
  Machine& machine = context.machine != nullptr
                         ? *context.machine
                         : own.emplace(open_machine(comm, study.settings.backend));
  const Placement placement = place(study, comm, machine, comm.size());
  log.state(plan_facts(study, placement, machine.description));
  for (const WordList& warnings : {machine.warnings, plan_warnings(study, placement)}) {
    for (const std::string& warning : warnings) log.warn(warning);
  }
  const Domain domain = domain_of(study.problem(), comm, placement.plan);
  if (study.model->geometry) log.state(study.model->geometry->prepare(domain));
  comm.on_root([&] { folder.value().claim(); });
  require_shared_folder(study, comm, log);

  ExecutionOptions execution = study.settings.execution;
  execution.trace = !options.trace.empty();
  Simulation simulation(*study.model, domain, *machine.device, placement.kernels, placement.plan,
                        execution);
  simulation.clock().end_at(study.settings.end_time);
  announce_halos(study, simulation, log);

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
    set_start(study, simulation, options.if_present, log);
    comm.agree(check_interruption);
    set_up.reset();
    outcome.reach(simulation.step(), simulation.clock());
    comm.on_root([&] {
      folder.value().start(physics_text(study.physics));
      set_summary_aside(names);
    });
    started = true;
    const StopWatcher watcher(context.stop, options.since_launch, study.settings.wall_seconds);
    Outputs outputs(study, saved_table_keys(names, simulation), simulation, log,
                    placement.estimate.spool_bytes);
    run_loop(study, simulation, outputs, log, watcher, placement.plan, outcome);
  });
  if (!started) return outcome;
  const auto summarise = [&] {
    write_summary(study, machine, placement, simulation, outcome, log);
  };
  const Exit ending = outcome.code;
  attempt(summarise);
  const bool has_summary = outcome.code == ending;
  if (execution.trace) {
    const std::string trace = simulation.timeline()->text(comm);
    attempt([&] { comm.on_root([&] { replace_file(options.trace, trace); }); });
  }
  // If one of the diagnostics' files could not be written, a summary can still say so.
  if (!has_summary) attempt(summarise);
  return outcome;
}

}  // namespace spillway
