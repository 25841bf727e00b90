// outputs.json: what each invocation of a run tells the next about its outputs. Only rank 0 has
// one.
#pragma once

#include "io/output/output_folder.hpp"
#include "sim/model/case.hpp"
#include "sim/output/reporter.hpp"

namespace spillway {

class OutputRecord {
 public:
  // Repeats the lasting warnings of earlier invocations. `saved` is from the checkpoint
  // that the run goes on from; it stands in for the record in a folder that has none.
  OutputRecord(OutputNames names, const std::optional<TableKeys>& saved, RunLog& log);

  // The probes, named as their columns are. A column is the history of one point, so a probe that
  // has moved gets another name, such as "wake~2".
  std::vector<Probe> label(std::vector<Probe> probes);

  // Writes the file if there is something new to say.
  void save();

 private:
  bool load();

  OutputNames names_;
  RunLog* log_;
  std::map<std::string, Point> positions_;  // By label.
  std::optional<std::size_t> saved_entries_;
};

}  // namespace spillway
