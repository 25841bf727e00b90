// The benchmarks of the heat and wave solvers.
#pragma once

#include "sim/app/bench/bench.hpp"

namespace spillway::bench {

void heat(Bench& bench);
void wave(Bench& bench);
void heat_budget(Bench& bench);
void wave_budget(Bench& bench);
void receivers(Bench& bench);

}  // namespace spillway::bench
