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
  if (std::ranges::any_of(names_.files(), [](const fs::path& file) { return fs::exists(file); }) ||
      fs::exists(names_.views()) || fs::exists(names_.snapshots()) ||
      !names_.checkpoints().steps().empty()) {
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
    const StepFiles checkpoints = names_.checkpoints();
    checkpoints.remove_from(0);
    StepFiles{checkpoints.folder, checkpoints.extension + ".damaged"}.remove_from(0);
    SnapshotSeries::remove(names_.snapshots());
    std::error_code absent;
    for (const fs::path& view :
         std::vector<fs::path>(fs::directory_iterator(names_.views(), absent), {})) {
      if (fs::is_directory(view)) SnapshotSeries::remove(view);
    }
    if (!fs::is_symlink(names_.views())) fs::remove(names_.views(), absent);
    for (const fs::path& file : names_.files()) fs::remove(file);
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
