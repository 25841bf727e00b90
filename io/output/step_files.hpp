// Folders of files named by step, such as snapshots/000002000.hdf.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

struct StepFiles {
  std::filesystem::path folder;
  std::string extension;

  [[nodiscard]] std::filesystem::path file(Index step) const;

  // In ascending order. Other files in the folder are no concern of ours.
  [[nodiscard]] std::vector<Index> steps() const;

  // Removes the files that were left half written.
  void remove_unfinished() const;
  void remove_all() const;
};

}  // namespace spillway
