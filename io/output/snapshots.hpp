// A series of VTKHDF images, with the index files that give ParaView their times.
#pragma once

#include "io/base/grid.hpp"
#include "io/base/output_field.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/output/series_index.hpp"

namespace spillway {

class SnapshotSeries {
 public:
  // Takes consecutive planes of one field, laid out [z][y][x][component] in the engine's axes.
  // The files have the user's.
  using Sink = std::function<void(std::size_t field, PlaneRange planes, const std::byte* values)>;

  SnapshotSeries(std::filesystem::path folder, Grid grid, std::vector<OutputField> fields,
                 std::string deck, const Communicator& comm);

  // Indexes the files that earlier runs have left. Collective. Rank 0 gets a warning for each that
  // cannot be read.
  [[nodiscard]] std::vector<std::string> open();

  // On rank 0: whether an earlier file has other fields or points than new ones will.
  [[nodiscard]] bool has_other_frames() const;
  // On rank 0: a warning if `write` has kept an earlier file in place of a new one; else empty.
  [[nodiscard]] const std::string& kept_warning() const { return kept_warning_; }

  // Each rank's `produce` hands its own planes to the sink. An earlier file of that step is
  // replaced only by one that holds all that it does. Collective.
  void write(Index step, double time, const std::function<void(const Sink&)>& produce);
  // The same in two parts, between which the caller publishes the file. There is none if the
  // earlier one stays.
  std::unique_ptr<hdf5::Writer> start(Index step, double time,
                                      const std::function<void(const Sink&)>& produce,
                                      std::span<std::byte> spool);
  void add_to_index(Index step, double time);

  // Removes a series and its index files.
  static void remove(const std::filesystem::path& folder);

 private:
  void fill(hdf5::Writer& file, Index step, const std::function<void(const Sink&)>& produce) const;
  void lay_out(hdf5::Writer& file, Index step, double time) const;
  [[nodiscard]] Frame frame_at(Index step, double time) const;
  [[nodiscard]] bool would_lose_results(Index step, double time) const;

  StepFiles files_;
  Axes axes_;
  Grid grid_;  // In the user's axes.
  std::vector<OutputField> fields_;
  std::string deck_;
  const Communicator* comm_;
  std::optional<SeriesIndex> index_;  // On rank 0.
  std::string kept_warning_;
};

}  // namespace spillway
