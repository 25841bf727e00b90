// Plain loops on the CPU's threads, for work that needs no tiles. gpu_loops.cuh has the same for
// the GPU, so a driver that takes either as a parameter is written once.
#pragma once

#include "kernels/common/cpu_columns.hpp"
#include "kernels/common/launcher.hpp"
#include "kernels/common/plane_sums.hpp"

namespace spillway {

struct CpuLoops {
  // `work.row(y, z).update<Inner>(x)` takes each cell, and returns whether it is sound. `Inner`
  // says that the cell is at least `Work::reach` from the ends of its row.
  template <class Work>
  struct Rows {
    explicit Rows(Launcher* /*launcher*/) {}

    void operator()(const Work& work, Extent cells, PlaneRange planes, FaultLog fault) const {
      const int first = std::min(Work::reach, cells.x), end = std::max(cells.x - first, first);
#pragma omp parallel for num_threads(threads_for(cells, planes, 4096)) collapse(2)
      for (int z = planes.begin; z < planes.end; ++z) {
        for (int y = 0; y < cells.y; ++y) {
          const auto row = work.row(y, z);
          int unsound = inner_cells(row, first, end, cells.x);
          for (int x = first > 0 ? 0 : end; x < cells.x; x = x + 1 == first ? end : x + 1) {
            if (!row.template update<false>(x)) unsound = std::min(unsound, x);
          }
          if (unsound < cells.x) fault.report(cells, z, Index{y} * cells.x + unsound);
        }
      }
    }

   private:
    template <class Row>
    static int inner_cells(const Row row, int first, int end, int none) {
      int unsound = none;
#pragma omp simd reduction(min : unsound)
      for (int x = first; x < end; ++x) {
        const int place = row.template update<true>(x) ? none : x;
        unsound = place < unsound ? place : unsound;
      }
      return unsound;
    }
  };

  // `work(i)` takes each item.
  template <class Work>
  struct Items {
    explicit Items(Launcher* /*launcher*/) {}

    void operator()(const Work& work, Index count) const {
#pragma omp parallel for if (count > 1024)
      for (Index i = 0; i < count; ++i) work(i);
    }
  };

  // `work.line(n)` has `begin`, `end`, a `result` to point to, and a record for each item. Those
  // are summed in the order of plane_sums.hpp.
  template <class Work>
  struct Lines {
    explicit Lines(Launcher* /*launcher*/) {}

    void operator()(const Work& work, Index count) const {
#pragma omp parallel for if (count > 64) schedule(dynamic, 8)
      for (Index n = 0; n < count; ++n) {
        const auto line = work.line(n);
        *line.result = sum_in_lanes<typename Work::Record>(line.begin, line.end, line);
      }
    }
  };

  template <class Cells>
  struct PlaneSums {
    explicit PlaneSums(Launcher* /*launcher*/) {}

    void operator()(const Cells& cells, Index area, const SumTask& task) const {
      sum_planes(cells, area, task);
    }
  };
};

}  // namespace spillway
