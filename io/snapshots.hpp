// A series of VTKHDF images, with the index files that give ParaView their times.
#pragma once

#include <map>

#include "io/grid.hpp"
#include "io/hdf5.hpp"
#include "io/step_files.hpp"

namespace spillway {

struct OutputField {
  std::string name;
  int components = 1;
  std::string unit;
  hdf5::Type type = hdf5::Type::f32;

  [[nodiscard]] Index cell_bytes() const { return Index{components} * hdf5::size_of(type); }
};

class SnapshotSeries {
 public:
  // Takes consecutive planes of one field, laid out [z][y][x][component].
  using Sink = std::function<void(std::size_t field, PlaneRange planes, const std::byte* values)>;

  SnapshotSeries(std::filesystem::path folder, Grid grid, std::vector<OutputField> fields,
                 std::string deck, const Team& team);

  // Drops the snapshots after `step`, and indexes the rest. Collective.
  void keep_up_to(Index step);

  // Each rank's `produce` hands its own planes to the sink. Collective.
  void write(Index step, double time, const std::function<void(const Sink&)>& produce);

  static Index file_bytes(const Grid& grid, const std::vector<OutputField>& fields);

  // Removes a series and its index files.
  static void remove(const std::filesystem::path& folder);

 private:
  void lay_out(hdf5::Writer& file, Index step, double time) const;
  void write_index() const;
  void extend_index(Index step, double time) const;

  StepFiles files_;
  Grid grid_;
  std::vector<OutputField> fields_;
  std::string deck_;
  const Team* team_;
  std::map<Index, double> times_;  // By step; kept on rank 0.
};

}  // namespace spillway
