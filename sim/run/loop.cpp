#include "sim/run/loop.hpp"

#include <fmt/ranges.h>

#include "sim/run/resume.hpp"

namespace spillway {
namespace {

// The host looks up this often, or after each pass if that is longer, to show progress and to hear
// signals. Where it does so changes no result.
constexpr double stretch_seconds = 0.2;

class Loop {
 public:
  Loop(const Case& study, Simulation& simulation, Outputs& outputs, RunLog& log,
       const StopWatcher& stop, const Plan& plan, Outcome& outcome)
      : study_(study),
        simulation_(simulation),
        comm_(simulation.domain().comm()),
        log_(log),
        stop_(stop),
        outputs_(outputs),
        outcome_(outcome),
        depth_(plan.sweep.depth),
        seconds_per_step_(plan.seconds_per_step) {
    outcome.step_of_earlier_files = outputs_.step_of_earlier_files();
  }

  void run() {
    while (!at_end()) {
      if (const auto fault = advance()) {
        if (fault->setback.empty()) return diverge(*fault);
        go_back(*fault);
      }
      if (at_end()) break;
      if (simulation_.step() > simulation_.replay_until()) outputs_.write_due(false);
      if (const auto reason = stop_.reason(comm_, seconds_to_go_on())) return stop(*reason);
    }
    outputs_.write_due(true);
    if (study_.model->stop && !convergence().reached) {
      outcome_.code = Exit::unconverged;
      outcome_.message = unconverged_message();
      // Without one, going on would mean starting again.
      outputs_.write_checkpoint();
    }
  }

 private:
  [[nodiscard]] Convergence convergence() const {
    return study_.model->stop ? study_.model->stop->convergence(simulation_.step()) : Convergence{};
  }

  [[nodiscard]] std::string unconverged_message() const {
    const Convergence now = convergence();
    if (now.has_stalled) {
      return fmt::format(
          "the run has stopped settling: {}, but only swings or scatters. Set a looser tolerance "
          "and run again with --resume. For a tighter one, use a higher run.precision; for an "
          "unsteady flow, set an end and output.average_from in place of run.steady",
          now.status);
    }
    return fmt::format(
        "the run ended before it converged: {}. Set a later end or a looser tolerance, and run "
        "again with --resume",
        now.status);
  }

  [[nodiscard]] bool at_end() const {
    const Convergence now = convergence();
    const bool is_endless =
        study_.settings.last_step == never && std::isinf(study_.settings.end_time);
    return simulation_.step() >= study_.settings.last_step ||
           simulation_.clock().has_ended(simulation_.step()) || now.reached ||
           (is_endless && now.has_stalled);
  }

  [[nodiscard]] Index next_pause() const {
    return std::min({study_.settings.last_step, outputs_.next_pause(), convergence().next_test});
  }

  [[nodiscard]] Index stretch_steps() const {
    if (simulation_.clock().is_adaptive()) return depth_;
    // Stretches grow from one pass, since the plan knows nothing of what else uses the device.
    const Index by_time = std::llround(stretch_seconds / seconds_per_step_);
    return std::max<Index>(depth_, std::min(by_time, 4 * outcome_.steps_taken));
  }

  std::optional<Fault> advance() {
    const Stopwatch watch;
    const Index from = simulation_.step();
    simulation_.on_progress([&](double step) {
      const double seconds = watch.seconds(), steps = step - static_cast<double>(from);
      // Until the device's queue is full, the host is too far ahead of it to tell.
      if (seconds > 10 * stretch_seconds) show_progress(from, steps, seconds);
    });
    const auto fault = simulation_.advance(next_pause(), stretch_steps());
    simulation_.on_progress({});
    const double seconds = comm_.max(watch.seconds());
    const Index steps = simulation_.step() - from;
    seconds_per_step_ = seconds / static_cast<double>(steps);
    outcome_.reach(simulation_.step(), simulation_.clock());
    outcome_.steps_taken += steps;
    outcome_.stepping_seconds += seconds;
    show_progress(simulation_.step(), 0, 0);
    return fault;
  }

  // The outcome counts up to step `from`. Passes that have not ended have done more.
  void show_progress(Index from, double more_steps, double more_seconds) {
    const double rate = (static_cast<double>(outcome_.steps_taken) + more_steps) /
                        (outcome_.stepping_seconds + more_seconds);
    const double cells = static_cast<double>(study_.problem().grid.cells.volume());
    const Index step = from + static_cast<Index>(more_steps), last = study_.settings.last_step;
    Convergence ahead = convergence();
    std::optional<double> share_done;
    if (const Index end = simulation_.clock().likely_end(from); end < last) {
      ahead.likely_end = end;
      ahead.status = fmt::format("time {:.4g} of {:.4g}", outcome_.time, study_.settings.end_time);
      share_done = outcome_.time / study_.settings.end_time;
    }
    log_.reporter().show({step, std::min(last, ahead.likely_end), ahead.likely_end < last, rate,
                          rate * cells * 1e-6, ahead.status, share_done});
  }

  // The replay repeats its steps to the bit, so the rows and frames that they gave are kept.
  void go_back(const Fault& fault) {
    outputs_.flush_tables();
    outputs_.publish_files();
    ++outcome_.replays;
    log_.warn_lastingly(fmt::format(
        "{} at step {}; replaying from the last checkpoint, or the start, to go on with shorter "
        "steps. If that happens often, lower run.cfl or set output.checkpoint_every",
        fault.setback, fault.step));
    if (!load_newest_checkpoint(study_, simulation_, log_)) {
      restore_histories(*study_.model, 0, {});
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
    outputs_.sync_tables();
    outputs_.publish_files();
    const Problem& problem = study_.problem();
    const auto [i, j, k] = problem.grid.axes(fault.cell);
    const Point at = problem.grid.in_users_axes().centre(i, j, k);
    WordList remedies;
    for (const auto& physics : study_.model->physics) remedies.push_back(physics->remedy());
    outcome_.code = Exit::diverged;
    outcome_.reach(fault.step, simulation_.clock());
    outcome_.message = fmt::format(
        "{} diverged at step {} (time {:.6g}) in cell [{}, {}, {}], at ({:.6g}, {:.6g}, "
        "{:.6g}); {}",
        fault.field.empty() ? "the solution" : fmt::format("the field '{}'", fault.field),
        fault.step, outcome_.time, i, j, k, at[0], at[1], at[2], fmt::join(remedies, "; or "));
  }

  const Case& study_;
  Simulation& simulation_;
  const MpiCommunicator& comm_;
  RunLog& log_;
  const StopWatcher& stop_;
  Outputs& outputs_;
  Outcome& outcome_;
  int depth_;
  double seconds_per_step_;
};

}  // namespace

void run_loop(const Case& study, Simulation& simulation, Outputs& outputs, RunLog& log,
              const StopWatcher& stop, const Plan& plan, Outcome& outcome) {
  Loop loop(study, simulation, outputs, log, stop, plan, outcome);
  outcome.setup_seconds = stop.seconds_since_launch();
  loop.run();
}

}  // namespace spillway
