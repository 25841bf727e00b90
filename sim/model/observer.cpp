#include "sim/model/observer.hpp"

#include <algorithm>

namespace spillway {
namespace {

class SumObserver final : public Observer {
 public:
  SumObserver(const ObserverContext& context, OutputInterval cadence, Delivery delivery)
      : Observer(cadence), with_(context), delivery_(std::move(delivery)) {}

  [[nodiscard]] Index record_bytes() const override {
    return with_.problem->grid.cells.z * with_.problem->sum_bytes;
  }

  void observe(const Rings& rings, PlaneRange planes, std::byte* record) override {
    with_.kernels->sum(
        {rings, planes, record + planes.begin * with_.problem->sum_bytes, with_.sum_scratch});
  }

  void deliver(Index step, std::span<const std::byte> record) override { delivery_(step, record); }

 private:
  ObserverContext with_;
  Delivery delivery_;
};

class StepObserver final : public Observer {
 public:
  StepObserver(OutputInterval cadence, std::function<void(Index)> delivery)
      : Observer(cadence), delivery_(std::move(delivery)) {}

  [[nodiscard]] Index record_bytes() const override { return 0; }
  void observe(const Rings& /*rings*/, PlaneRange /*planes*/, std::byte* /*record*/) override {}
  void deliver(Index step, std::span<const std::byte> /*record*/) override { delivery_(step); }

 private:
  std::function<void(Index)> delivery_;
};

class CellObserver final : public Observer {
 public:
  CellObserver(const ObserverContext& context, OutputInterval cadence, std::span<const CellAddress> cells,
               CellDelivery delivery)
      : Observer(cadence),
        scheme_(&context.problem->scheme),
        device_(context.device),
        kernels_(context.kernels),
        list_(device_->allocate(Space::host, static_cast<Index>(cells.size_bytes()))),
        cells_(reinterpret_cast<CellAddress*>(list_.data()), cells.size()),
        delivery_(std::move(delivery)) {
    std::ranges::copy(cells, cells_.begin());
    for (const int ring : scheme_->kept_rings()) {
      offsets_.emplace_back(ring, bytes_);
      bytes_ += round_up<Index>(ring_bytes(ring), alignof(double));
    }
  }

  [[nodiscard]] Index record_bytes() const override { return bytes_; }

  void observe(const Rings& rings, PlaneRange planes, std::byte* record) override {
    const auto first_in = [&](int z) {
      return std::ranges::lower_bound(cells_, CellAddress{z, 0}) - cells_.begin();
    };
    const Index first = first_in(planes.begin), count = first_in(planes.end) - first;
    for (const auto& [ring, offset] : offsets_) {
      const RingSpec& spec = scheme_->rings[ring];
      const int element = hdf5::size_of(spec.type);
      const Gather gather{rings.at(ring),        spec.fields, element,
                          cells_.data() + first, count,       record + offset + first * element,
                          std::ssize(cells_)};
      if (spec.packed_bytes > 0) {
        kernels_->gather_packed(rings, gather);
      } else {
        device_->gather(gather);
      }
    }
  }

  void deliver(Index step, std::span<const std::byte> record) override {
    Rings rings;
    for (const auto& [ring, offset] : offsets_) {
      rings.at(ring) = {const_cast<std::byte*>(record.data()) + offset, ring_bytes(ring)};
    }
    delivery_(step, rings);
  }

 private:
  [[nodiscard]] Index ring_bytes(int ring) const {
    return std::ssize(cells_) * scheme_->rings[ring].cell_bytes();
  }

  const Scheme* scheme_;
  Device* device_;
  Kernels* kernels_;
  Buffer list_;
  std::span<CellAddress> cells_;
  CellDelivery delivery_;
  std::vector<std::pair<int, Index>> offsets_;  // Of each kept ring in the record.
  Index bytes_ = 0;
};

}  // namespace

std::unique_ptr<Observer> observe_sums(const ObserverContext& context, OutputInterval cadence,
                                       Delivery delivery) {
  return std::make_unique<SumObserver>(context, cadence, std::move(delivery));
}

std::unique_ptr<Observer> observe_steps(OutputInterval cadence, std::function<void(Index)> delivery) {
  return std::make_unique<StepObserver>(cadence, std::move(delivery));
}

std::unique_ptr<Observer> observe_cells(const ObserverContext& context, OutputInterval cadence,
                                        std::span<const CellAddress> cells, CellDelivery delivery) {
  return std::make_unique<CellObserver>(context, cadence, cells, std::move(delivery));
}

}  // namespace spillway
