// The plan in words.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

Facts plan_facts(const Case& study, const Placement& placement, const std::string& machine);

// Those of the deck and the model too.
WordList plan_warnings(const Case& study, const Placement& placement);

}  // namespace spillway
