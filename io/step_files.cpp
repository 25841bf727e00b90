#include "io/step_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/file.hpp"

namespace spillway {

namespace fs = std::filesystem;

fs::path StepFiles::file(Index step) const {
  return folder / fmt::format("{:09}{}", step, extension);
}

std::vector<Index> StepFiles::steps() const {
  std::vector<Index> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    Index step = 0;
    std::from_chars(name.data(), name.data() + name.size(), step);
    if (file(step).filename() == name) found.push_back(step);
  }
  std::ranges::sort(found);
  return found;
}

void StepFiles::remove_from(Index first_step) const {
  for (const Index step : steps()) {
    if (step >= first_step) fs::remove(file(step));
  }
  const StepFiles unfinished{folder, temporary_name(extension)};
  for (const Index step : unfinished.steps()) fs::remove(unfinished.file(step));
}

}  // namespace spillway
