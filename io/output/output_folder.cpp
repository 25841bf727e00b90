#include "io/output/output_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <random>
#include <thread>

#include "io/base/error.hpp"
#include "io/base/stopwatch.hpp"
#include "io/output/snapshots.hpp"

namespace spillway {

namespace fs = std::filesystem;

namespace {

void remove_if_empty(const fs::path& folder) {
  std::error_code not_empty;
  if (!fs::is_symlink(folder)) fs::remove(folder, not_empty);
}

void remove_results(const OutputNames& names) {
  fs::remove(names.summary());  // First, so that what a crash leaves is not taken as finished.
  const StepFiles checkpoints = names.checkpoints();
  checkpoints.remove_all();
  StepFiles{checkpoints.folder, checkpoints.extension + ".damaged"}.remove_all();
  SnapshotSeries::remove(names.snapshots());
  for (const fs::path& view : folder_entries(names.views())) {
    if (fs::is_directory(view)) SnapshotSeries::remove(view);
  }
  remove_if_empty(names.views());
  for (const fs::path& file : names.files()) fs::remove(file);
  fs::remove(names.record());
}

// Those of the axes, or of a survey's shots.
std::vector<OutputNames> inner_runs(const OutputNames& names) {
  std::vector<OutputNames> runs{names.of_axis('x'), names.of_axis('y'), names.of_axis('z')};
  if (fs::is_directory(names.shots())) {
    for (const fs::path& shot : folder_entries(names.shots())) {
      if (shot.filename().string().find_first_not_of("0123456789") == std::string::npos)
        runs.push_back({shot});
    }
  }
  std::erase_if(runs, [](const OutputNames& run) { return !fs::is_directory(run.folder); });
  return runs;
}

}  // namespace

bool OutputNames::holds_results() const {
  const auto has_frames = [](const fs::path& series) {
    return !StepFiles{series, ".hdf"}.steps().empty();
  };
  return std::ranges::any_of(files(), [](const fs::path& file) { return fs::exists(file); }) ||
         has_frames(snapshots()) || std::ranges::any_of(folder_entries(views()), has_frames) ||
         !checkpoints().steps().empty();
}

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
  if (names_.holds_results() ||
      std::ranges::any_of(inner_runs(names_), &OutputNames::holds_results)) {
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
  for (const fs::path& file : names_.files()) fs::remove(temporary_name(file));
  if (policy_ == IfPresent::overwrite) {
    remove_results(names_);
    for (const OutputNames& run : inner_runs(names_)) {
      remove_results(run);
      fs::remove(run.physics());
      remove_if_empty(run.checkpoints().folder);
      remove_if_empty(run.folder);
    }
    if (fs::is_directory(names_.shots())) remove_if_empty(names_.shots());
  }
  // In place, since a rename would leave the lock behind on the old file.
  if (!lock_ || lock_->read_at(0, lock_->size()) == physics) return;
  lock_->reserve(std::ssize(physics));
  lock_->write_at(0, physics);
  lock_->truncate(std::ssize(physics));
  lock_->sync();
}

std::string why_not_shared(const fs::path& folder, const Communicator& comm) {
  if (comm.size() == 1) return {};
  const fs::path file = folder / "ranks.token";
  const std::string token = comm.from_root(std::to_string(std::random_device{}()));
  comm.on_root([&] { replace_file(file, token); });
  std::string reason;
  try {
    comm.agree([&] {
      // A network file system may take a moment to show a new file on another node.
      for (const Stopwatch watch; file_content(file) != token;) {
        if (watch.seconds() > 4) {
          throw failure(
              "{}: is not the folder that rank 0 sees; give --output a full path on a file system "
              "that all nodes share",
              folder.string());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
    });
  } catch (const Error& error) {
    reason = error.what();
  }
  comm.on_root([&] { fs::remove(file); });
  return reason;
}

}  // namespace spillway
