// The columns of monitor.csv and probes.csv, which are for the stepped fields.
#pragma once

#include "sim/model/probes.hpp"
#include "sim/physics/pde/equations.hpp"

namespace spillway::pde {

Monitor monitor_of_means(const Equations& equations, PhysicsId<PlainSum> physics);

// Each field is interpolated linearly from its own samples, and near a face from their mirror
// images.
Monitor monitor_of_probes(const Equations& equations, const std::vector<Probe>& probes);

}  // namespace spillway::pde
