// Reads the state from inside a pass, where no whole time level ever exists.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "kernels/common/kernels.hpp"
#include "sim/device/device.hpp"
#include "sim/model/output_interval.hpp"

namespace spillway {

class Observer {
 public:
  explicit Observer(OutputInterval cadence) : cadence_(cadence) {}
  virtual ~Observer() = default;

  [[nodiscard]] const OutputInterval& cadence() const { return cadence_; }

  // Of one step's record, which covers the whole grid.
  [[nodiscard]] virtual Index record_bytes() const = 0;

  // Queues work on the compute stream that fills the part of `record` that belongs to `planes`.
  virtual void observe(const Rings& rings, PlaneRange planes, std::byte* record) = 0;

  // Takes the record, joined from all ranks, on every rank. Steps come in order. After a restart
  // the checkpoint's own step comes once more.
  virtual void deliver(Index step, std::span<const std::byte> record) = 0;

 private:
  OutputInterval cadence_;
};

using Delivery = std::function<void(Index step, std::span<const std::byte> record)>;

// What observers work with.
struct ObserverContext {
  const Problem* problem;
  Device* device;
  Kernels* kernels;
  std::byte* sum_scratch;
  std::function<SparseItems(PlaneRange)> side;
  const Clock* clock;  // It knows the step of a delivery.
};

// The record is the solver's sums over each plane, in order of z.
std::unique_ptr<Observer> observe_sums(const ObserverContext& context, OutputInterval cadence,
                                       Delivery delivery);

// Reads nothing, and only keeps its place among the deliveries of a step.
std::unique_ptr<Observer> observe_steps(OutputInterval cadence, std::function<void(Index step)> delivery);

// The sum of a record of `Record`s.
template <class Record>
Record total_of(std::span<const std::byte> record) {
  Record total{};
  const auto* planes = reinterpret_cast<const Record*>(record.data());
  for (std::size_t z = 0; z < record.size() / sizeof(Record); ++z) total.merge(planes[z]);
  return total;
}

// Takes the chosen cells as if they were a plane of their own, in the order given.
using CellDelivery = std::function<void(Index step, const Rings& cells)>;

// Copies the raw values of cells, which must be sorted.
std::unique_ptr<Observer> observe_cells(const ObserverContext& context, OutputInterval cadence,
                                        std::span<const CellAddress> cells, CellDelivery delivery);

}  // namespace spillway
