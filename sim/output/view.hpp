// A [[view]]: some fields on a slice or a strided box, as a snapshot series of its own.
#pragma once

#include "sim/setup/settings.hpp"

namespace spillway {

// Fields that a view works out from the velocity.
const std::vector<OutputField>& derived_fields();

class View {
 public:
  View(const ViewSettings& settings, const Solver& solver, const std::filesystem::path& folder,
       const std::string& deck, const MpiCommunicator& comm);

  static Index frame_bytes(const ViewSettings& settings, const Solver& solver);
  // The most cells that it gathers at once.
  static Index gathered_cells(const ViewSettings& settings, const Problem& problem);

  // A small view is gathered as the sweep passes. A large one needs a pause, like a snapshot.
  [[nodiscard]] bool is_small() const;
  [[nodiscard]] const OutputInterval& cadence() const { return settings_.cadence; }
  [[nodiscard]] Index last_written() const { return last_written_; }

  [[nodiscard]] SnapshotSeries& series() { return series_; }

  // These are collective.
  std::unique_ptr<Observer> observer(const ObserverContext& context, Index last_step);
  void write(Index step, Simulation& simulation);

 private:
  // The cells that some of the view's planes need: all combinations of these indices.
  using Block = std::array<std::vector<int>, 3>;

  [[nodiscard]] Block block_for(PlaneRange view_planes) const;
  [[nodiscard]] std::vector<CellAddress> cells_of(const Block& block) const;
  [[nodiscard]] int neighbour(int axis, int i, int side) const;
  void emit(const Block& block, const Rings& cells, PlaneRange view_planes,
            const SnapshotSeries::Sink& sink) const;
  void write_frame(Index step, double time,
                   const std::function<void(const SnapshotSeries::Sink&)>& produce);

  ViewSettings settings_;
  const Solver* solver_;
  const MpiCommunicator* comm_;
  Grid grid_;
  std::vector<OutputField> fields_;
  bool needs_neighbours_;
  SnapshotSeries series_;
  Index last_written_ = -1;
};

}  // namespace spillway
