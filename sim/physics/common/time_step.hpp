// The time step of an explicit solver with a stability limit.
#pragma once

#include <optional>

#include "io/deck/deck.hpp"

namespace spillway {

// From run.time_step or run.cfl, which is the share of the stability limit; empty if neither is
// given. `cause` says what sets the limit.
std::optional<double> read_time_step(const Setting& run, double limit, const std::string& cause);

}  // namespace spillway
