#include "io/output/step_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/base/file.hpp"

namespace spillway {

namespace fs = std::filesystem;

namespace {

Index leading_step(const std::string& name) {
  Index step = 0;
  std::from_chars(name.data(), name.data() + name.size(), step);
  return step;
}

}  // namespace

fs::path StepFiles::file(Index step) const {
  return folder / fmt::format("{:09}{}", step, extension);
}

std::vector<Index> StepFiles::steps() const {
  std::vector<Index> found;
  for (const fs::path& entry : folder_entries(folder)) {
    const Index step = leading_step(entry.filename());
    if (file(step).filename() == entry.filename()) found.push_back(step);
  }
  std::ranges::sort(found);
  return found;
}

void StepFiles::remove_all() const {
  for (const Index step : steps()) fs::remove(file(step));
  remove_unfinished();
}

void StepFiles::remove_unfinished() const {
  for (const fs::path& entry : folder_entries(folder)) {
    const std::string name = entry.filename();
    const std::string unfinished = temporary_name(file(leading_step(name))).filename();
    // A version that wrote through MPI-IO may have left Open MPI's lock files beside it.
    const bool is_lock = name.starts_with(unfinished) && name.find(".lock") != std::string::npos;
    if (name == unfinished || is_lock) fs::remove(entry);
  }
}

}  // namespace spillway
