// Amounts added to a few cells after each step: point sources, and the values of fixed faces.
#pragma once

#include <functional>

#include "kernels/common/gather.hpp"
#include "kernels/stencil/star.hpp"

namespace spillway::stencil {

// The side data: sorted by cell, and within a cell by signal.
struct Injection {
  CellAddress cell;
  int signal;
  double weight;
};

// The functions of time that injections follow.
struct Signals {
  int count = 1;
  std::function<double(int signal, Index step)> value = [](int, Index) { return 1.0; };
};

// The values of some signals at one step. They travel as a kernel's argument.
struct InjectionTask {
  static constexpr int most_signals = 64;

  Rings rings;
  Extent cells;
  FaultLog fault;
  const Injection* items;
  Index count;
  int first_signal;
  double values[most_signals];

  // The first item of a cell applies them all, so their order is fixed.
  template <class Stencil>
  SPILLWAY_HD void apply(Index first) const {
    using Real = typename Stencil::Real;
    const CellAddress cell = items[first].cell;
    const auto is_here = [&](Index i) {
      return i >= 0 && i < count && items[i].cell.z == cell.z &&
             items[i].cell.in_plane == cell.in_plane;
    };
    if (is_here(first - 1)) return;
    Real& value = rings[next_ring].plane<Real>(cell.z)[cell.in_plane];
    const Real gain = Stencil::gain(rings, cell.z, cell.in_plane);
    for (Index i = first; is_here(i); ++i) {
      const int signal = items[i].signal - first_signal;
      if (signal < 0 || signal >= most_signals || values[signal] == 0) continue;
      value = std::fma(static_cast<Real>(items[i].weight * values[signal]), gain, value);
    }
    if (!is_sound(value)) fault.report(cells, cell.z, cell.in_plane);
  }
};

// Calls `run(InjectionTask)` for each group of signals that is not silent.
template <class Run>
void for_injections(const Signals& signals, Extent cells, const StageTask& task, const Run& run) {
  const std::span items = task.items.as<const Injection>();
  if (items.empty()) return;
  for (int first = 0; first < signals.count; first += InjectionTask::most_signals) {
    InjectionTask group{task.rings, cells, task.fault, items.data(), std::ssize(items), first, {}};
    bool silent = true;
    for (int i = 0; i < std::min(InjectionTask::most_signals, signals.count - first); ++i) {
      group.values[i] = signals.value(first + i, task.step - 1);
      silent = silent && group.values[i] == 0;
    }
    if (!silent) run(group);
  }
}

}  // namespace spillway::stencil
