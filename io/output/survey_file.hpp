// A survey's traces.sgy, which grows by whole shots, and survey.json, which says how many of them
// are sure to be on the disk.
#pragma once

#include <future>

#include "io/base/checksum.hpp"
#include "io/base/words.hpp"
#include "io/output/output_folder.hpp"

namespace spillway {

struct SurveyProgress {
  int shots = 0;
  Checksum checksum = 0;  // Of their traces.
  WordList warnings;      // The first few.
  Index more_warnings = 0;
};

class SurveyFile {
 public:
  // Changes nothing. With `resumes`, it takes up the folder's shots, and refuses them if they are
  // not whole or have another header.
  SurveyFile(OutputNames names, std::string header, Index bytes_per_shot, bool resumes);

  [[nodiscard]] const SurveyProgress& progress() const { return progress_; }

  // Drops what a crash has left beyond the recorded shots.
  void cut_back() const;

  void append(std::string_view traces, const WordList& warnings);

  // Has a thread put the shots so far on the disk, and then record them.
  void commit();
  // Throws what that thread has met.
  void wait();

 private:
  [[nodiscard]] Index bytes() const {
    return std::ssize(header_) + progress_.shots * bytes_per_shot_;
  }

  OutputNames names_;
  std::string header_;
  Index bytes_per_shot_;
  SurveyProgress progress_;
  std::optional<File> file_;
  std::future<void> committed_;
};

}  // namespace spillway
