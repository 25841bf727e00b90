#include "sim/engine/stop.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace spillway {
namespace {

std::atomic<int> caught_signal = 0;
const pid_t launcher = ::getppid();

void note_signal(int signal) { caught_signal = signal; }

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGINT, SIGTERM}) {
    struct sigaction action{};
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    ::sigaction(signal, &action, nullptr);
    // A mask is inherited, and some launchers leave these blocked.
    sigaddset(&action.sa_mask, signal);
    ::sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  }
  // A file size limit, or a closed pipe for the log, is met as an error and not as sudden death.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

StopWatcher::StopWatcher(const Stopwatch& since_launch, std::optional<double> wall_seconds)
    : since_launch_(since_launch), deadline_(wall_seconds) {
  const char* text = std::getenv("SLURM_JOB_END_TIME");
  const auto end = text != nullptr ? static_cast<std::time_t>(std::strtoll(text, nullptr, 10)) : 0;
  if (end <= 0) return;
  const double job = since_launch.seconds() + std::difftime(end, std::time(nullptr));
  deadline_ = std::min(job, deadline_.value_or(job));
}

std::optional<std::string> StopWatcher::reason(const World& world, double seconds_needed) const {
  // Ranks that outlived a killed launcher would keep the GPU and the folder's lock.
  if (world.was_launched() && ::getppid() != launcher) std::_Exit(static_cast<int>(Exit::failed));
  const auto signal = static_cast<int>(world.max(caught_signal));
  if (signal != 0) return std::string("SIG") + ::sigabbrev_np(signal);
  if (world.any(deadline_ && since_launch_.seconds() + seconds_needed >= *deadline_)) {
    return "the wall time";
  }
  return {};
}

}  // namespace spillway
