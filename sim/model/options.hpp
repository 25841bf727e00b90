// How a run is carried out. None of it changes a result.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sim/comm/halo_path.hpp"
#include "sim/model/problem.hpp"

namespace spillway {

// What moves managed pages to the device.
enum class Prefetch : std::uint8_t {
  progressive,
  whole,  // All of the state at the start of each pass; the driver evicts what does not fit.
  none,
};

// The planner chooses what is not set.
struct PlanOptions {
  std::optional<std::string> store;  // The memory mode.
  std::optional<int> slab, depth;
  Index steps = never;  // No pass is longer: those of the run, or between two pauses.
  Prefetch prefetch = Prefetch::progressive;
  bool may_spill = false;
  bool wraps = false;  // For tests: repeat no work, even where that is slower.
};

struct ExecutionOptions {
  HaloPath halo = HaloPath::ipc;
  bool trace = false;
  std::filesystem::path spill_directory;
  // Baselines for the benchmarks. The second keeps a resident state in pinned host memory.
  bool overlap = true;
  bool zero_copy = false;
};

}  // namespace spillway
