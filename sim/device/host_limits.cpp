#include "sim/device/host_limits.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "io/base/quantities.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

// What follows the colon on the first line that starts with `key`.
std::string value_in(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t value = line.find_first_not_of(": \t", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

// This process's control groups and all above them, in version 2 and under a version 1 controller.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    const std::size_t first = line.find(':'), second = line.find(':', first + 1);
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && controllers != controller) continue;
    groups.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path()) {
      groups.push_back(groups.back() / part);
    }
  }
  return groups;
}

}  // namespace

Index available_host_bytes(const fs::path& root) {
  Index least = std::numeric_limits<Index>::max();
  const auto lower_to = [&](const std::string& size) {
    if (const auto bytes = parse_bytes(size); bytes && *bytes > 0) least = std::min(least, *bytes);
  };
  const std::string available = value_in(root / "proc/meminfo", "MemAvailable");
  lower_to(available.substr(0, available.find(' ')) + "KiB");
  for (const fs::path& group : control_groups(root, "memory")) {
    lower_to(value_in(group / "memory.max", ""));
    lower_to(value_in(group / "memory.limit_in_bytes", ""));
  }
  if (const char* study = std::getenv("SLURM_MEM_PER_NODE")) lower_to(std::string(study) + "MiB");
  return least;
}

std::vector<int> granted_cores() {
  cpu_set_t set;
  CPU_ZERO(&set);
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  if (cores.empty()) cores.push_back(0);
  return cores;
}

int core_quota(const fs::path& root) {
  Index least = ::sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& group : control_groups(root, "cpu,cpuacct")) {
    Index quota = 0, period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) least = std::min(least, divide_up(quota, period));
  }
  return static_cast<int>(least);
}

std::string processor_name() {
  const std::string name = value_in("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

}  // namespace spillway
