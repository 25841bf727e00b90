#include "sim/output/output_record.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace spillway {

OutputRecord::OutputRecord(OutputNames names, const std::optional<TableKeys>& saved, RunLog& log)
    : names_(std::move(names)), log_(&log) {
  if (load()) return;
  if (saved) {
    for (const Probe& probe : saved->probes) positions_[probe.name] = probe.position;
  } else if (std::filesystem::exists(names_.probes())) {
    if (std::filesystem::exists(names_.earlier_probes())) {
      throw bad_input("{}: nothing says where its probes were; move it away and run again",
                      names_.probes().string());
    }
    std::filesystem::rename(names_.probes(), names_.earlier_probes());
    log.warn_lastingly(
        "nothing says where the earlier run's probes were, so its table is kept apart, as " +
        names_.earlier_probes().filename().string());
  }
}

bool OutputRecord::load() {
  try {
    const Json record = Json::parse(file_content(names_.record()));
    for (const auto& [label, position] : record.at("probes").items()) {
      positions_[label] = position.get<Point>();
    }
    for (const Json& warning : record.at("warnings")) {
      log_->warn_lastingly(warning.get<std::string>());
    }
    return true;
  } catch (const Json::exception&) {
    return false;
  }
}

std::vector<Probe> OutputRecord::label(std::vector<Probe> probes) {
  for (Probe& probe : probes) {
    std::string label = probe.name;
    const auto is_taken = [&] {
      if (positions_.contains(label) && positions_.at(label) != probe.position) return true;
      return label != probe.name && std::ranges::count(probes, label, &Probe::name) > 0;
    };
    for (int number = 2; is_taken(); ++number) label = fmt::format("{}~{}", probe.name, number);
    positions_[label] = probe.position;
    if (label == probe.name) continue;
    log_->warn_lastingly(fmt::format(
        "probe '{}' has moved from ({}) to ({}); in probes.csv the new place is called '{}'",
        probe.name, fmt::join(positions_.at(probe.name), ", "), fmt::join(probe.position, ", "),
        label));
    probe.name = label;
  }
  return probes;
}

void OutputRecord::save() {
  const std::size_t entries = positions_.size() + log_->lasting_warnings().size();
  if (saved_entries_ == entries) return;
  const Json record{{"probes", positions_}, {"warnings", log_->lasting_warnings()}};
  replace_file(names_.record(), record.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
  saved_entries_ = entries;
}

}  // namespace spillway
