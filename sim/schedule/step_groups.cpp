#include "sim/schedule/step_groups.hpp"

#include <algorithm>
#include <utility>

namespace spillway {

StepGroups group_steps(const Sweep& sweep, int steps, const std::function<bool(int)>& is_observed) {
  StepGroups groups;
  const int size = sweep.fused_steps;
  int runs_left = sweep.fused_runs(steps);
  for (int begin = 0, end = 1; end <= steps; ++end) {
    if (end < steps && !is_observed(end)) continue;
    const int length = end - std::exchange(begin, end);
    const int fused = length >= size && runs_left-- > 0 ? length / size : 0;
    groups.insert(groups.end(), length - fused * size, 1);
    groups.insert(groups.end(), fused, size);
  }
  if (std::ssize(groups) % 2 != steps % 2) {
    const auto first_fused = groups.erase(std::ranges::find(groups, size));
    groups.insert(first_fused, size, 1);
  }
  return groups;
}

}  // namespace spillway
