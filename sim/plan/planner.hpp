// Chooses the store, slab and pass length. A pure function; no choice changes a result.
#pragma once

#include "sim/model/options.hpp"
#include "sim/plan/cost_model.hpp"

namespace spillway {

// For each rank.
struct Budgets {
  Index device = never, host = never;
  bool device_is_host = false;
  bool are_one = false;  // What the device holds counts against the host budget too.
};

struct Plan {
  static constexpr double hidden_share = 0.9;
  Sweep sweep;
  Footprint footprint;
  double seconds_per_step = 0;
  double resident_seconds_per_step = 0;  // If the state fitted.
  double repeated_work = 0;              // See `CostModel`.
  int ranks = 1;                         // Those that own planes.
  // Set when the device budget is what keeps transfers from hiding: a budget that would do.
  std::optional<Index> better_budget;
  // The pass takes all steps up to the run's end or a pause, and no window would hide so few.
  bool is_cut_short = false;

  [[nodiscard]] double share_of_resident() const {
    return resident_seconds_per_step / seconds_per_step;
  }
  [[nodiscard]] bool hides_transfers() const { return share_of_resident() >= hidden_share; }
};

// Throws a bad-input error, with the bytes, if nothing fits.
Plan make_plan(const Problem& problem, const PlanOptions& options, const Budgets& budgets,
               int ranks, const Rates& rates);

}  // namespace spillway
