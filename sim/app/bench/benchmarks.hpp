// Every benchmark. catalogue.cpp names and describes them.
#pragma once

#include "sim/app/bench/bench.hpp"

namespace spillway::bench {

void flow(Bench& bench);
void walls(Bench& bench);
void precisions(Bench& bench);
void tunnel(Bench& bench);
void large_tunnel(Bench& bench);
void voxels(Bench& bench);
void cpu(Bench& bench);
void launches(Bench& bench);
void budget(Bench& bench);
void large(Bench& bench);
void shared(Bench& bench);
void beyond(Bench& bench);
void flat(Bench& bench);
void ranks(Bench& bench);
void behind(Bench& bench);
void spill(Bench& bench);
void sizes(Bench& bench);
void sweep(Bench& bench);
void transfers(Bench& bench);
void checkpoint(Bench& bench);
void rock(Bench& bench);
void settling(Bench& bench);
void conduction(Bench& bench);
void large_conduction(Bench& bench);
void heat(Bench& bench);
void heat_budget(Bench& bench);
void heated(Bench& bench);
void heated_budget(Bench& bench);
void layered_heat(Bench& bench);
void ragged(Bench& bench);
void wave(Bench& bench);
void density(Bench& bench);
void layers(Bench& bench);
void survey(Bench& bench);
void wave_budget(Bench& bench);
void receivers(Bench& bench);
void equations(Bench& bench);
void equations_budget(Bench& bench);
void gas(Bench& bench);
void gas_variants(Bench& bench);
void gas_budget(Bench& bench);

}  // namespace spillway::bench
