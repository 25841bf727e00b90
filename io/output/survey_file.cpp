#include "io/output/survey_file.hpp"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/base/error.hpp"
#include "io/input/segy.hpp"

namespace spillway {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurveyProgress, shots, checksum, warnings, more_warnings)

SurveyFile::SurveyFile(OutputNames names, std::string header, Index bytes_per_shot, bool resumes)
    : names_(std::move(names)), header_(std::move(header)), bytes_per_shot_(bytes_per_shot) {
  if (!resumes || !std::filesystem::exists(names_.survey())) return;
  const auto refusal = [](const std::filesystem::path& file, const std::string& problem) {
    return bad_input(
        "{}: cannot resume, since {}, or start anew with --overwrite or another --output",
        file.string(), problem);
  };
  try {
    nlohmann::json::parse(file_content(names_.survey())).get_to(progress_);
  } catch (const nlohmann::json::exception&) {
    throw refusal(names_.survey(), "it is damaged. Restore it");
  }
  if (progress_.shots < 1) throw refusal(names_.survey(), "it is damaged. Restore it");
  const std::string lack =
      fmt::format("it lacks some of the {} finished shots. Restore it", progress_.shots);
  if (!std::filesystem::exists(names_.traces())) throw refusal(names_.traces(), lack);
  const File traces(names_.traces(), O_RDONLY);
  // The text names the program's version, which may change.
  const Index binary = std::ssize(header_) - segy::text_header_bytes;
  if (traces.size() >= std::ssize(header_) &&
      !header_.ends_with(traces.read_at(segy::text_header_bytes, binary))) {
    throw refusal(names_.traces(), "its traces have another length. Change the run's end back");
  }
  if (traces.size() < bytes()) throw refusal(names_.traces(), lack);
}

void SurveyFile::cut_back() const {
  if (progress_.shots == 0) {
    std::filesystem::remove(names_.traces());
  } else {
    File(names_.traces(), O_WRONLY).truncate(bytes());
  }
}

void SurveyFile::append(std::string_view traces, const WordList& warnings) {
  constexpr std::size_t most_warnings = 10;
  if (!file_) {
    file_.emplace(names_.traces(), O_WRONLY | O_CREAT);
    file_->write_at(0, header_);
  }
  try {
    file_->write_at(bytes(), traces);
  } catch (const Error&) {
    file_->truncate(bytes());
    throw;
  }
  ++progress_.shots;
  progress_.checksum = checksum(std::array{progress_.checksum, checksum(traces)});
  for (const std::string& warning : warnings) {
    if (progress_.warnings.size() == most_warnings) {
      ++progress_.more_warnings;
    } else {
      progress_.warnings.push_back(fmt::format("in shot {}, {}", progress_.shots, warning));
    }
  }
}

void SurveyFile::commit() {
  wait();
  if (!file_) return;
  const std::string record =
      nlohmann::json(progress_).dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
  committed_ = std::async(std::launch::async, [&file = *file_, path = names_.survey(), record] {
    file.sync();
    replace_file(path, record + "\n");
  });
}

void SurveyFile::wait() {
  if (committed_.valid()) committed_.get();
}

}  // namespace spillway
