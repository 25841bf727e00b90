// Turns the process's signals into requests to stop.
#pragma once

#include <thread>

#include "sim/run/stop.hpp"

namespace spillway {

// The flag that the signals set.
StopFlag& signal_flag();

// From now on SIGUSR1, SIGINT and SIGTERM ask for a stop; a second SIGINT kills. Call this before
// MPI starts, since a batch system's signal may come at any time.
void catch_stop_signals();

// Until the thread is destroyed, it ends the process if its launcher dies, or if a set-up that was
// asked to stop is held up in work that cannot be interrupted, such as a read from a dead disk.
[[nodiscard]] std::jthread start_watchdog(const MpiCommunicator& comm);

}  // namespace spillway
