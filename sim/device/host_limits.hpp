// What this process may use of the machine, which in a job or a container is not all of it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

// The least of the memory that is available, the control group's limit and the Slurm job's.
// `root` stands for "/".
Index available_host_bytes(const std::filesystem::path& root = "/");

// The cores that this process may run on.
std::vector<int> granted_cores();

// The control group's CPU quota in cores, rounded up; the machine's cores if it has none.
int core_quota(const std::filesystem::path& root = "/");

std::string processor_name();

}  // namespace spillway
