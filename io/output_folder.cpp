#include "io/output_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include "io/error.hpp"
#include "io/snapshots.hpp"

namespace spillway {

namespace fs = std::filesystem;

namespace {

bool holds_results(const OutputNames& names) {
  return std::ranges::any_of(names.files(),
                             [](const fs::path& file) { return fs::exists(file); }) ||
         fs::exists(names.views()) || fs::exists(names.snapshots()) ||
         !names.checkpoints().steps().empty();
}

void remove_if_empty(const fs::path& folder) {
  std::error_code not_empty;
  if (!fs::is_symlink(folder)) fs::remove(folder, not_empty);
}

void remove_results(const OutputNames& names) {
  fs::remove(names.summary());  // First, so that what a crash leaves is not taken as finished.
  const StepFiles checkpoints = names.checkpoints();
  checkpoints.remove_from(0);
  StepFiles{checkpoints.folder, checkpoints.extension + ".damaged"}.remove_from(0);
  SnapshotSeries::remove(names.snapshots());
  std::error_code absent;
  for (const fs::path& view :
       std::vector<fs::path>(fs::directory_iterator(names.views(), absent), {})) {
    if (fs::is_directory(view)) SnapshotSeries::remove(view);
  }
  remove_if_empty(names.views());
  for (const fs::path& file : names.files()) fs::remove(file);
}

std::vector<OutputNames> axis_runs(const OutputNames& names) {
  std::vector<OutputNames> runs{names.of_axis('x'), names.of_axis('y'), names.of_axis('z')};
  std::erase_if(runs, [](const OutputNames& run) { return !fs::is_directory(run.folder); });
  return runs;
}

}  // namespace

OutputFolder::OutputFolder(OutputNames names, IfPresent policy)
    : names_(std::move(names)), policy_(policy) {
  for (fs::path path = names_.folder; path.has_relative_path(); path = path.parent_path()) {
    if (fs::exists(path) && !fs::is_directory(path)) {
      throw bad_input("{}: is a file, so results cannot go under it; choose another --output",
                      path.string());
    }
  }
  if (fs::exists(names_.physics())) lock();
  refuse_results();
}

void OutputFolder::lock() {
  lock_.emplace(names_.physics(), O_RDWR | O_CREAT);
  // The ranks of a killed job take a moment to die.
  for (int tries = 0; !lock_->try_lock(); ++tries) {
    if (tries == 30) {
      throw bad_input(
          "{}: another run is using this folder; wait for it, or choose another --output",
          names_.folder.string());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void OutputFolder::refuse_results() const {
  if (policy_ != IfPresent::refuse) return;
  if (holds_results(names_) || std::ranges::any_of(axis_runs(names_), holds_results)) {
    throw bad_input(
        "{}: already holds results. Add --resume to go on with them, --overwrite to "
        "replace them, or choose another --output",
        names_.folder.string());
  }
}

void OutputFolder::claim() {
  if (lock_) return;
  std::error_code problem;
  fs::create_directories(names_.folder, problem);
  if (problem) {
    throw failure("{}: cannot be made: {}; choose another --output", names_.folder.string(),
                  problem.message());
  }
  lock();
  refuse_results();
}

void OutputFolder::start(const std::string& physics) {
  fs::remove(names_.summary());
  if (policy_ == IfPresent::overwrite) {
    remove_results(names_);
    for (const OutputNames& run : axis_runs(names_)) {
      remove_results(run);
      fs::remove(run.physics());
      remove_if_empty(run.checkpoints().folder);
      remove_if_empty(run.folder);
    }
  }
  // In place, since a rename would leave the lock behind on the old file.
  if (!lock_ || content(names_.physics()) == physics) return;
  lock_->truncate(0);
  lock_->write(physics);
  lock_->sync();
}

std::string OutputFolder::content(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace spillway
