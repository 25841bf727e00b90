#include "sim/app/signals.hpp"

#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace spillway {
namespace {

constexpr std::array stop_signals{std::pair{SIGUSR1, "SIGUSR1"}, std::pair{SIGINT, "SIGINT"},
                                  std::pair{SIGTERM, "SIGTERM"}};

constinit StopFlag signalled;
const pid_t launcher = ::getppid();

void note_signal(int number) {
  for (const auto& [signal, name] : stop_signals) {
    if (signal == number) signalled.request(name);
  }
}

void watch_process(const std::stop_token& done, bool was_launched, bool speaks) {
  // Rank 0 speaks a moment before the end, since a launcher may kill all ranks once one exits.
  constexpr double seconds_to_speak = 2.5, seconds_to_exit = 3;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  Stopwatch unanswered;
  bool gave_up = false;
  while (!pause.wait_for(lock, done, std::chrono::milliseconds(100),
                         [&] { return done.stop_requested(); })) {
    // Ranks that outlived a killed launcher would keep the GPU and the folder's lock.
    if (was_launched && ::getppid() != launcher) std::_Exit(static_cast<int>(Exit::failed));
    if (!gave_up && (signalled.reason() == nullptr || !signalled.is_setting_up())) unanswered = {};
    if (unanswered.seconds() > seconds_to_speak && !std::exchange(gave_up, true) && speaks) {
      std::fprintf(stderr, "%s\n", stopped_in_set_up(signalled.reason()).what());
    }
    if (unanswered.seconds() > seconds_to_exit) std::_Exit(static_cast<int>(Exit::stopped));
  }
}

}  // namespace

StopFlag& signal_flag() { return signalled; }

void catch_stop_signals() {
  for (const auto& [signal, name] : stop_signals) {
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

std::jthread start_watchdog(const MpiCommunicator& comm) {
  return std::jthread(watch_process, comm.was_launched(), comm.is_root());
}

}  // namespace spillway
