// Chooses the steps of a pass that are fused.
#pragma once

#include <functional>

#include "sim/schedule/sweep.hpp"

namespace spillway {

// The steps of a pass, in the groups that one kernel takes at a time.
using StepGroups = std::vector<int>;

// Fuses steps wherever that skips none that `is_observed`, counted from the start of the pass. The
// groups leave the fields in the places that single steps would.
StepGroups group_steps(const Sweep& sweep, int steps, const std::function<bool(int)>& is_observed);

}  // namespace spillway
