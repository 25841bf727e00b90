#include "sim/model/observer.hpp"

#include <algorithm>

namespace spillway {
namespace {

// A record holds the cells of one persistent field after another, each laid out [component][cell].
class CellGatherer {
 public:
  CellGatherer(const ObserverContext& context, std::span<const CellAddress> cells)
      : context_(&context),
        list_(context.device.allocate(Space::host, static_cast<Index>(cells.size_bytes()))),
        cells_(reinterpret_cast<CellAddress*>(list_.data()), cells.size()) {
    std::ranges::copy(cells, cells_.begin());
    for (const FieldId id : context.problem.fields.persistent()) {
      offsets_.emplace_back(id, bytes_);
      bytes_ += round_up<Index>(bytes_of(id), alignof(double));
    }
  }

  [[nodiscard]] Index bytes() const { return bytes_; }

  void gather(Index /*step*/, const FieldViews& views, PlaneRange planes, std::byte* record) const {
    const auto first_in = [&](int z) {
      return std::ranges::lower_bound(cells_, CellAddress{z, 0}) - cells_.begin();
    };
    const Index first = first_in(planes.begin), count = first_in(planes.end) - first;
    const Problem& problem = context_->problem;
    for (const auto& [id, offset] : offsets_) {
      const Field& field = problem.fields[id];
      const int element = size_of(field.type);
      const Gather gather{views[id],
                          field.components,
                          element,
                          cells_.data() + first,
                          count,
                          record + offset + first * element,
                          std::ssize(cells_)};
      if (field.packed_bytes > 0) {
        // The first physics' kernels know how the planes are packed.
        context_->kernels.front()->gather_packed(problem.step.bindings.front().bind(views), gather);
      } else {
        context_->device.gather(gather);
      }
    }
  }

  void show(Index step, const std::byte* record, const TakeCells& take) const {
    FieldViews views;
    for (const auto& [id, offset] : offsets_)
      views.set(id, RingView{const_cast<std::byte*>(record) + offset, bytes_of(id)});
    take(step, {&views, 0, std::ssize(cells_), 0, std::ssize(cells_), cells_});
  }

 private:
  [[nodiscard]] Index bytes_of(FieldId id) const {
    return std::ssize(cells_) * context_->problem.fields[id].cell_bytes();
  }

  const ObserverContext* context_;
  Buffer list_;
  std::span<CellAddress> cells_;
  std::vector<std::pair<FieldId, Index>> offsets_;
  Index bytes_ = 0;
};

}  // namespace

std::unique_ptr<Observer> observe_steps(OutputInterval interval, std::function<void(Index)> take) {
  return std::make_unique<RecordObserver<std::byte>>(
      interval, 0, nullptr, [take = std::move(take)](Index step, auto) { take(step); });
}

std::unique_ptr<Observer> observe_cells(const ObserverContext& context, OutputInterval interval,
                                        std::span<const CellAddress> cells, TakeCells take) {
  const auto gatherer = std::make_shared<CellGatherer>(context, cells);
  return std::make_unique<RecordObserver<std::byte>>(
      interval, gatherer->bytes(), std::bind_front(&CellGatherer::gather, gatherer),
      [gatherer, take = std::move(take)](Index step, auto record) {
        gatherer->show(step, record.data(), take);
      });
}

}  // namespace spillway
