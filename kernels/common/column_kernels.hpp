// The forms of a GPU kernel that marches tiles, of which the engine picks the fastest.
#pragma once

#include <vector>

#include "kernels/common/launcher.hpp"
#include "kernels/common/tile_columns.hpp"

namespace spillway {

// `Launch` is the kernels' argument. `Extra` is whatever else a driver must know of each form.
template <class Launch, class Extra = int>
class ColumnKernels {
 public:
  // Does nothing if the kernel does not fit the card.
  void offer(const GpuKernel<Launch>& kernel, Tiling tiling, Extra extra = {}) {
    if (kernel.wave() > 0) forms_.push_back({kernel, tiling, extra});
  }

  [[nodiscard]] int size() const { return static_cast<int>(forms_.size()); }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(forms_.size());
    for (const Form& form : forms_) all.push_back(form.tiling.name());
    return all;
  }

  // `argument(columns, extra)` gives the `Launch`.
  template <class Argument>
  void launch(int index, Extent cells, PlaneRange planes, const Argument& argument) const {
    const Form& form = forms_.at(index);
    const TileColumns columns(cells, form.tiling, planes, form.kernel.wave());
    form.kernel.launch_blocks(columns.count(), argument(columns, form.extra));
  }

 private:
  struct Form {
    GpuKernel<Launch> kernel;
    Tiling tiling;
    Extra extra;
  };

  std::vector<Form> forms_;
};

}  // namespace spillway
