// The plan in words.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

Facts plan_facts(const Case& study, const Placement& placement, const std::string& machine);

// Those of the deck and the model too.
// What `plan --json` and summary.json share.
Json plan_entries(const Problem& problem, const Plan& plan);

WordList plan_warnings(const Case& study, const Placement& placement);

}  // namespace spillway
