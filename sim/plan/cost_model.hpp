// The memory and the time that a sweep takes.
#pragma once

#include <cmath>

#include "sim/model/problem.hpp"
#include "sim/schedule/wavefront.hpp"

namespace spillway {

struct Rates {
  // A stage on n planes takes stage_seconds + n * plane_seconds.
  double stage_seconds = 0, plane_seconds = 0;

  // Bytes per second.
  double link_alone = 1;  // One way, with the other way idle.
  double link_both = 1;   // Each way, with both busy.
  double host_copy = 1;
  double device_copy = INFINITY;  // Counting what is read and what is written.
  double fp64_rate = INFINITY;    // In instructions.
  double network = 1;             // Ghosts between ranks, host to host.
  // Ghosts from one device to another. If it is 0, they take the link, the network and the link.
  double peer = 0;

  bool shares_pages = false;    // Whether neighbours read each other's host memory.
  int device_boxes = 0;         // The buffers on each GPU through which ghosts pass.
  double exchange_seconds = 0;  // The latency of an exchange between ranks.
  bool overlaps = true;         // Whether copies run beside kernels.
  int fused_steps = 1;          // The steps that the kernels can take at once,
  double fused_gain = 1;        // and how much faster that is on a thick slab.

  // For each of the fused steps. A tile column also works through the planes that it reads beyond
  // its own, so they lose to single steps on a thin slab.
  [[nodiscard]] double fused_seconds(const Problem& problem, int planes) const {
    const int beyond = 2 * fused_steps * problem.step.radius *
                       divide_up(planes, problem.cost.fused.longest_column);
    return (std::max(stage_seconds, beyond * plane_seconds) + planes * plane_seconds) / fused_gain;
  }
};

// For ranks that are only planned for. These stand for 100 Gbit/s, and for MPI's copy in a node.
constexpr double assumed_network_rate = 10e9, assumed_exchange_seconds = 100e-6;

// Read and written together. It stands for one NVMe drive, and is not measured.
constexpr double assumed_disk_rate = 2e9;

// How many times longer the arithmetic of an update takes than its memory traffic.
inline double fp64_slowdown(const Problem& problem, const Rates& rates) {
  const double memory_seconds =
      problem.cost.bytes / problem.cost.share_of_limit / rates.device_copy;
  return problem.cost.fp64_instructions / rates.fp64_rate / memory_seconds;
}

// Bytes on the rank that needs most.
struct Footprint {
  Index device = 0, host = 0, disk = 0;
  Index managed = 0;         // Part of `host`.
  Index managed_window = 0;  // Part of `device`: the managed pages that are there at once.
};

class CostModel {
 public:
  CostModel(const Problem& problem, int ranks, const Rates& rates);

  [[nodiscard]] Footprint footprint(const Sweep& sweep) const;
  [[nodiscard]] double seconds_per_step(const Sweep& sweep) const;

  // The time to fetch a slab over the time to compute it.
  [[nodiscard]] double transfer_ratio(const Sweep& sweep) const;

  // Updates of ghost planes, over those of owned ones, in the longest pass.
  [[nodiscard]] double repeated_work(const Sweep& sweep) const;

  [[nodiscard]] int stored_planes(const Sweep& sweep) const {
    return stored(sweep.ghosts(problem_->step)).size() +
           (partition_.ranks == 2 ? sweep.lean(*problem_) : 0);
  }
  // The most that can live elsewhere than on the host.
  [[nodiscard]] int most_movable(const Sweep& sweep) const;

 private:
  [[nodiscard]] PlaneRange stored(int ghosts) const;
  [[nodiscard]] Index sparse_device_bytes(const SparseLimit& most, const Sweep& sweep) const;
  [[nodiscard]] Index fetched_plane_bytes(const Sweep& sweep) const;
  [[nodiscard]] double wrap_seconds(const Sweep& sweep) const;
  [[nodiscard]] double stage_seconds(const Sweep& sweep, int planes) const;
  [[nodiscard]] double compute_seconds(const Wavefront& front, const Sweep& sweep, int slab) const;
  [[nodiscard]] double seam_bytes(const Wavefront& front, const Sweep& sweep, int slab,
                                  bool loads) const;
  [[nodiscard]] double exchange_seconds(const Sweep& sweep) const;

  const Problem* problem_;
  Partition partition_;
  PlaneRange owned_;
  Rates rates_;
  Index state_plane_bytes_, persistent_plane_bytes_;
};

}  // namespace spillway
