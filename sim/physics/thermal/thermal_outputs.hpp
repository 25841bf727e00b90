// What heat shows in snapshots, probes, the monitor and heat_flows.csv.
#pragma once

#include "sim/physics/thermal/thermal.hpp"

namespace spillway::thermal {

void add_thermal_outputs(Model& model, const Thermal& heat);

}  // namespace spillway::thermal
