// Plain loops on the CPU's threads, for work that needs no tiles. gpu_loops.cuh has the same for
// the GPU, so a driver that takes either as a parameter is written once.
#pragma once

#include "kernels/common/cpu_columns.hpp"
#include "kernels/common/cpu_lanes.hpp"
#include "kernels/common/lanes.hpp"
#include "kernels/common/launcher.hpp"
#include "kernels/common/plane_sums.hpp"

namespace spillway {

struct CpuLoops {
  // `work.row(y, z).update(x)` takes each cell, and returns whether it is sound. A stencil has a
  // `reach` and a `Scalar` type, its `update` takes lanes.hpp's parameter, and it must not change
  // what it reads.
  template <class Work>
  struct Rows {
    explicit Rows(Launcher* /*launcher*/) {}

    void operator()(const Work& work, Extent cells, PlaneRange planes, FaultLog fault) const {
#pragma omp parallel for num_threads(threads_for(cells, planes, 4096)) collapse(2)
      for (int z = planes.begin; z < planes.end; ++z) {
        for (int y = 0; y < cells.y; ++y) {
          const int unsound = update_row(work.row(y, z), cells.x);
          if (unsound < cells.x) fault.report(cells, z, Index{y} * cells.x + unsound);
        }
      }
    }

   private:
    // Returns the first cell that is not sound, or the width.
    template <class Row>
    [[gnu::flatten]] static int update_row(const Row row, int width) {
      int unsound = width;
      if constexpr (IsStencil<Work>) {
        using Lanes = VectorLanes<typename Work::Scalar>;
        const int last = width - Work::reach - Lanes::lanes;
        bool is_done = last >= Work::reach;
        // The last vector overlaps the one before.
        for (int x = Work::reach; is_done && x < last + Lanes::lanes; x += Lanes::lanes)
          is_done = row.template update<Lanes>(std::min(x, last));
        for (int x = 0; x < width;
             x = is_done && x + 1 == Work::reach ? width - Work::reach : x + 1) {
          if (!row.template update<OneLane<typename Work::Scalar>>(x))
            unsound = std::min(unsound, x);
        }
      } else {
#pragma omp simd reduction(min : unsound)
        for (int x = 0; x < width; ++x) {
          const int place = row.update(x) ? width : x;
          unsound = place < unsound ? place : unsound;
        }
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
