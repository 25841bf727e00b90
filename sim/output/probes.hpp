// Values at points, interpolated from the cells around each: linearly, or as the solver says.
#pragma once

#include "sim/setup/settings.hpp"

namespace spillway {

using RowWriter = std::function<void(Index step, std::span<const double> values)>;

WordList probe_columns(const Solver& solver, const std::vector<Probe>& probes);

// The corners' raw values are gathered first and interpolated after, so the result does not depend
// on who owns them. Outside the outermost cell centres, the nearest value holds.
std::unique_ptr<Observer> observe_probes(const ObserverContext& context, OutputInterval cadence,
                                         const Solver& solver, const std::vector<Probe>& probes,
                                         RowWriter write_row);

}  // namespace spillway
