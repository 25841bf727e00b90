#include "sim/run/stop.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>

namespace spillway {

SetUpPhase::SetUpPhase(StopFlag& flag)
    : flag_(&flag), scope_([&flag] {
        if (const char* reason = flag.reason()) throw stopped_in_set_up(reason);
      }) {
  flag.is_setting_up_ = true;
}

Error stopped_in_set_up(const char* reason) {
  return {Exit::stopped,
          fmt::format("stopped for {} while setting up; run again with --resume", reason)};
}

StopWatcher::StopWatcher(const StopFlag& flag, const Stopwatch& since_launch,
                         std::optional<double> wall_seconds)
    : flag_(&flag), since_launch_(since_launch), deadline_(wall_seconds) {
  const char* text = std::getenv("SLURM_JOB_END_TIME");
  const auto end = text != nullptr ? static_cast<std::time_t>(std::strtoll(text, nullptr, 10)) : 0;
  if (end <= 0) return;
  const double study = since_launch.seconds() + std::difftime(end, std::time(nullptr));
  deadline_ = std::min(study, deadline_.value_or(study));
}

std::optional<std::string> StopWatcher::reason(const MpiCommunicator& comm,
                                               double seconds_needed) const {
  const char* mine = flag_->reason();
  const auto asked = static_cast<int>(comm.min(mine != nullptr ? comm.rank() : comm.size()));
  if (asked < comm.size()) return comm.from_rank(std::string(mine != nullptr ? mine : ""), asked);
  if (comm.any(deadline_ && since_launch_.seconds() + seconds_needed >= *deadline_)) {
    return "the wall time";
  }
  return {};
}

}  // namespace spillway
