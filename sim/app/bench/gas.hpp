// The benchmarks of the gas solver.
#pragma once

#include "sim/app/bench/bench.hpp"

namespace spillway::bench {

void gas(Bench& bench);
void gas_variants(Bench& bench);
void gas_budget(Bench& bench);

}  // namespace spillway::bench
