// The two drivers of heat in fluids and solids. They run the same arithmetic in the same order.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/thermal/contacts.hpp"

namespace spillway::thermal {

// Of the cells that have a temperature.
struct Totals {
  double sum = 0, count = 0;
  double least = INFINITY, most = -INFINITY;

  SPILLWAY_HD void merge(const Totals& other) {
    sum += other.sum;
    count += other.count;
    least = other.least < least ? other.least : least;
    most = other.most > most ? other.most : most;
  }
};

class ThermalKernels : public Kernels {
 public:
  virtual void sum_heat_flows(const HeatFlowTask& task) = 0;
};

// The set-up must outlast the kernels.
std::unique_ptr<Kernels> cpu_kernels(const Setup& setup);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Setup& setup, Launcher& launcher);

}  // namespace spillway::thermal
