// A run's folder: its file names, its lock, and the care not to overwrite results unasked.
#pragma once

#include <optional>

#include "io/base/communicator.hpp"
#include "io/base/file.hpp"
#include "io/output/step_files.hpp"

namespace spillway {

enum class IfPresent : std::uint8_t { refuse, resume, overwrite };

struct OutputNames {
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path summary() const { return folder / "summary.json"; }
  // The summary of the run before a resumed one, until that has come as far.
  [[nodiscard]] std::filesystem::path earlier_summary() const {
    return folder / "summary.earlier.json";
  }
  [[nodiscard]] std::filesystem::path monitor() const { return folder / "monitor.csv"; }
  [[nodiscard]] std::filesystem::path probes() const { return folder / "probes.csv"; }
  [[nodiscard]] std::filesystem::path earlier_probes() const {
    return folder / "probes.earlier.csv";
  }
  [[nodiscard]] std::filesystem::path snapshots() const { return folder / "snapshots"; }
  [[nodiscard]] std::filesystem::path views() const { return folder / "views"; }
  [[nodiscard]] std::filesystem::path surface() const { return folder / "surface.vtp"; }
  [[nodiscard]] std::filesystem::path traces() const { return folder / "traces.sgy"; }
  [[nodiscard]] std::filesystem::path sample() const { return folder / "sample.json"; }
  // How many shots of a survey traces.sgy is sure to hold.
  [[nodiscard]] std::filesystem::path survey() const { return folder / "survey.json"; }
  // Every result that is a single file, whichever solver writes it.
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {summary(),
            earlier_summary(),
            monitor(),
            probes(),
            earlier_probes(),
            surface(),
            sample(),
            folder / "forces.csv",
            folder / "sections.csv",
            folder / "heat_flows.csv",
            survey(),
            traces()};
  }
  [[nodiscard]] StepFiles checkpoints() const { return {folder / "checkpoints", ".h5"}; }
  // The values that a resumed run must keep. A running process holds a lock on this file.
  [[nodiscard]] std::filesystem::path physics() const { return folder / "physics.json"; }
  // What a resumed run needs to know of the outputs so far.
  [[nodiscard]] std::filesystem::path record() const { return folder / "outputs.json"; }
  // Where a run along every axis keeps that of x, y or z.
  [[nodiscard]] OutputNames of_axis(char axis) const {
    return {folder / (std::string("axis_") + axis)};
  }
  // Where a survey keeps the other outputs of each shot. Shots count from 1.
  [[nodiscard]] std::filesystem::path shots() const { return folder / "shots"; }
  [[nodiscard]] OutputNames of_shot(int number) const { return {shots() / std::to_string(number)}; }

  [[nodiscard]] bool holds_results() const;
};

// One rank holds this for the length of the run.
class OutputFolder {
 public:
  // Changes nothing. Throws if another run is using the folder, or if it holds results that the
  // user has not said what to do with.
  OutputFolder(OutputNames names, IfPresent policy);

  // Makes the folder if need be, and keeps other runs out.
  void claim();

  // Removes the earlier run's results if that was asked for, and no other file.
  void start(const std::string& physics);

 private:
  void lock();
  void refuse_results() const;

  OutputNames names_;
  IfPresent policy_;
  std::optional<File> lock_;
};

// Why not every rank sees the folder that rank 0 has claimed; empty if all do. Collective.
std::string why_not_shared(const std::filesystem::path& folder, const Communicator& comm);

}  // namespace spillway
