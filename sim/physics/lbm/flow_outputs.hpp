// What a flow shows in snapshots, probes and the monitor: the way out of lattice units.
#pragma once

#include "sim/physics/lbm/ambient.hpp"
#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

struct FlowDisplay {
  Ambient ambient;
  // Whether the ambient pressure is so large that FP32 outputs would lose the flow's own.
  bool has_wide_pressure = false;
  Index first_mean_step = 0;  // Outputs of earlier steps have no means.
};

void add_flow_quantities(Model& model, const Flow& flow, const FlowDisplay& display);

WordList flow_columns();
std::vector<double> flow_row(const Flow& flow, const FlowSums& total, Axes axes);
// For `Monitor::scales`.
std::vector<double> flow_scales(std::span<const double> row, double least_speed);

}  // namespace spillway::lbm
