// Writes a [[view]] as a snapshot series of its own.
#pragma once

#include "io/output/snapshots.hpp"
#include "sim/execute/simulation.hpp"
#include "sim/model/case.hpp"

namespace spillway {

class View {
 public:
  // A small view is gathered as the sweep passes. A large one needs a pause, like a snapshot.
  View(const ViewSpec& spec, const Case& study, const std::filesystem::path& folder,
       Simulation& simulation);
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  [[nodiscard]] const ViewSpec& spec() const { return spec_; }
  [[nodiscard]] bool needs_pause() const { return needs_pause_; }
  [[nodiscard]] SnapshotSeries& series() { return series_; }

  // Writes a frame of the present step, unless there is one. Collective.
  void write();

 private:
  // The cells that some of the view's planes need: all combinations of these indices.
  using Block = std::array<std::vector<int>, 3>;

  [[nodiscard]] Block block_for(PlaneRange view_planes) const;
  [[nodiscard]] std::vector<CellAddress> cells_of(const Block& block) const;
  [[nodiscard]] int neighbour(int axis, int i, int side) const;
  void emit(const Block& block, const CellRun& cells, PlaneRange view_planes,
            const SnapshotSeries::Sink& sink) const;
  void write_frame(Index step, const std::function<void(const SnapshotSeries::Sink&)>& produce);

  const ViewSpec& spec_;
  const Model* model_;
  Simulation& simulation_;
  const MpiCommunicator& comm_;
  Grid grid_;
  SnapshotSeries series_;
  bool needs_pause_ = false;
  Index last_written_ = -1;
};

}  // namespace spillway
