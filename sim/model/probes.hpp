// Values at points, interpolated from the cells around each: linearly, or as the model says.
#pragma once

#include "sim/model/model.hpp"

namespace spillway {

struct Probe {
  std::string name;
  Point position;  // In the user's axes.
};

// The columns of probes.csv. The corners' raw values are gathered first and interpolated after, so
// the result does not depend on who owns them. Outside the outermost cell centres, the nearest
// value holds.
Monitor probe_monitor(const Model& model, const std::vector<Probe>& probes);

}  // namespace spillway
