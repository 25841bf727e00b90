// The two index files that give ParaView the times of a series of snapshots.
#pragma once

#include <map>

#include "io/base/grid.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/output/step_files.hpp"

namespace spillway {

// What one snapshot holds. The files of a series differ if a resumed run changed its outputs.
struct Frame {
  static constexpr const char* array_group = "/VTKHDF/PointData/";

  struct Array {
    hdf5::Shape shape;
    int value_bytes = 0;
    bool operator==(const Array&) const = default;
  };

  double time = 0;
  Point origin{}, spacing{};
  std::map<std::string, Array> arrays;

  static Frame read(const std::filesystem::path& file);

  // Whether this has every array of `other`, at the same points.
  [[nodiscard]] bool covers(const Frame& other) const;
};

class SeriesIndex {
 public:
  // Lists the snapshots that the folder holds, and removes any that were left half written.
  explicit SeriesIndex(const std::filesystem::path& folder);

  [[nodiscard]] const std::map<Index, Frame>& frames() const { return frames_; }
  // Why each snapshot that could not be listed was left out.
  [[nodiscard]] const std::vector<std::string>& unreadable() const { return unreadable_; }

  void add(Index step, const Frame& frame);

  static void remove(const std::filesystem::path& folder);

 private:
  void write() const;
  void extend(Index step, const Frame& frame) const;

  StepFiles files_;
  std::map<Index, Frame> frames_;  // By step.
  std::vector<std::string> unreadable_;
};

}  // namespace spillway
