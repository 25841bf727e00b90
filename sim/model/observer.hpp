// Reads the state from inside a pass, where the whole grid is never at one time step.
#pragma once

#include "sim/device/device.hpp"
#include "sim/model/output_interval.hpp"
#include "sim/model/physics.hpp"

namespace spillway {

// What the engine sees of a `RecordObserver`.
class Observer {
 public:
  explicit Observer(OutputInterval interval) : interval_(interval) {}
  virtual ~Observer() = default;

  [[nodiscard]] const OutputInterval& interval() const { return interval_; }

  // Its records then go from their owners to rank 0 alone. The other ranks still get each delivery,
  // with only their own part filled.
  void keep_to_root() { serves_root_alone_ = true; }
  [[nodiscard]] bool serves_root_alone() const { return serves_root_alone_; }

  [[nodiscard]] virtual Index record_bytes() const = 0;
  virtual void observe(Index step, const FieldViews& views, PlaneRange planes,
                       std::byte* record) = 0;
  virtual void deliver(Index step, const std::byte* record) = 0;

 private:
  OutputInterval interval_;
  bool serves_root_alone_ = false;
};

// At each step that is due, it fills a record of items that covers the whole grid.
template <class Item>
class RecordObserver final : public Observer {
 public:
  // Queues work on the compute stream that fills the items of `planes`. They are zero so far.
  using Fill =
      std::function<void(Index step, const FieldViews& views, PlaneRange planes, Item* record)>;
  // Takes the record, joined from all ranks, on every rank. Steps come in order. After a restart
  // the checkpoint's own step comes once more.
  using Take = std::function<void(Index step, std::span<const Item> record)>;

  RecordObserver(OutputInterval interval, Index items, Fill fill, Take take)
      : Observer(interval), items_(items), fill_(std::move(fill)), take_(std::move(take)) {}

  [[nodiscard]] Index record_bytes() const override { return items_ * Index{sizeof(Item)}; }
  void observe(Index step, const FieldViews& views, PlaneRange planes, std::byte* record) override {
    if (fill_) fill_(step, views, planes, reinterpret_cast<Item*>(record));
  }
  void deliver(Index step, const std::byte* record) override {
    take_(step, {reinterpret_cast<const Item*>(record), static_cast<std::size_t>(items_)});
  }

 private:
  Index items_;
  Fill fill_;
  Take take_;
};

// What observers work with. It lasts as long as they do.
struct ObserverContext {
  const Problem& problem;
  Device& device;
  const ModelKernels& kernels;
  const Clock& clock;  // It knows the step of a delivery.
  std::byte* sum_scratch = nullptr;

  // `Own` is the type of kernels that this physics makes.
  template <class Own, class Sums>
  [[nodiscard]] Own& kernels_of(PhysicsId<Sums> physics) const {
    return dynamic_cast<Own&>(*kernels.at(physics.index));
  }
};

// The record holds the sums of one physics over each plane, in order of z.
template <class Sums>
std::unique_ptr<Observer> observe_sums(const ObserverContext& context, PhysicsId<Sums> physics,
                                       OutputInterval interval,
                                       typename RecordObserver<Sums>::Take take) {
  const auto fill = [&context, physics](Index, const FieldViews& views, PlaneRange planes,
                                        Sums* record) {
    context.kernels[physics.index]->sum(
        {context.problem.step.bindings[physics.index].bind(views), planes,
         reinterpret_cast<std::byte*>(record + planes.begin), context.sum_scratch});
  };
  return std::make_unique<RecordObserver<Sums>>(interval, context.problem.grid.cells.z, fill,
                                                std::move(take));
}

template <class Sums>
Sums total_of(std::span<const Sums> planes) {
  Sums total{};
  for (const Sums& plane : planes) total.merge(plane);
  return total;
}

// Reads nothing, and only keeps its place among the deliveries of a step.
std::unique_ptr<Observer> observe_steps(OutputInterval interval,
                                        std::function<void(Index step)> take);

// Takes the chosen cells as if they were a plane of their own, in the order given.
using TakeCells = std::function<void(Index step, const CellRun& cells)>;

// Copies the raw values of cells, which must be sorted.
std::unique_ptr<Observer> observe_cells(const ObserverContext& context, OutputInterval interval,
                                        std::span<const CellAddress> cells, TakeCells take);

}  // namespace spillway
