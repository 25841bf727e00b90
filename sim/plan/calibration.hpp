// Measures the device on the run's own kernels and planes, for the planner.
#pragma once

#include "sim/comm/mpi_communicator.hpp"
#include "sim/device/device.hpp"
#include "sim/model/physics.hpp"
#include "sim/plan/cost_model.hpp"

namespace spillway {

struct Calibration {
  Rates rates;
  std::vector<int> tiles;  // The fastest of each physics.
};

// Takes well under two seconds, and at most `budget` bytes of the device for that long.
Calibration calibrate(Device& device, const ModelKernels& kernels, const Problem& problem,
                      int planes, Index budget);

// The median time of `work` on the device, after a warm-up, from runs that fill about `seconds`.
double time_work(Device& device, const std::function<void()>& work, double seconds);

// Bytes read plus bytes written per second, in a large copy within the device: the limit of a
// kernel that is bound by memory.
double copy_bandwidth(Device& device);

// Sets the link rates and `host_copy`, from copies of `bytes`.
void measure_copies(Device& device, Index bytes, Rates& rates);

// Sets `network` and `peer`, from exchanges of `bytes` along the paths that a run's ghost planes
// will take. The slowest pair of ranks counts. Collective.
void measure_halos(const MpiCommunicator& comm, Device& device, Index bytes, HaloPath path,
                   Rates& rates);

}  // namespace spillway
