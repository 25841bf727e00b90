#include "sim/run/resume.hpp"

#include <nlohmann/json.hpp>
#include <ranges>

#include "io/hdf5/hdf5.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {
namespace {

bool summary_is_final(const Case& study, const std::string& text) {
  try {
    const Json summary = Json::parse(text);
    if (summary.at("status") != "finished") return false;
    if (study.model->stop) return study.model->stop->is_met_by(summary.at("results"));
    return summary.at("steps").get<Index>() >= study.settings.last_step ||
           summary.at("time").get<double>() >= study.settings.end_time;
  } catch (const Json::exception&) {
    return false;
  }
}

void load(const std::filesystem::path& file, const Case& study, Simulation& simulation) {
  const MpiCommunicator& comm = simulation.domain().comm();
  const CheckpointHeader header = read_checkpoint_header(file, comm);
  comm.agree([&] {
    require_same_physics(header.physics, study.physics, file.string());
    restore_histories(*study.model, header.step, header.history);
    if (header.step > study.settings.last_step) {
      throw bad_input(
          "{}: is at step {}, past the run's end at step {}; set a later end, or start "
          "anew with --overwrite",
          file.string(), header.step, study.settings.last_step);
    }
    if (header.time > study.settings.end_time) {
      throw bad_input(
          "{}: is at time {}, past the run's end at {}; set a later end, or start anew with "
          "--overwrite",
          file.string(), header.time, study.settings.end_time);
    }
  });
  read_checkpoint_state(file, simulation);
  simulation.start_at(header.step, header.clock);
}

std::vector<Index> steps_of(const StepFiles& files, const MpiCommunicator& comm) {
  std::vector<Index> steps;
  comm.on_root([&] { steps = files.steps(); });
  return comm.gather<Index>(steps).front();
}

}  // namespace

void restore_histories(const Model& model, Index step, std::span<const double> values) {
  HistoryReader reader(values);
  for (const auto& history : model.histories) history->restore(step, reader);
}

std::optional<DeckValues> saved_physics(const OutputNames& names, const MpiCommunicator& comm) {
  std::string text;
  comm.on_root([&] { text = file_content(names.physics()); });
  std::optional<DeckValues> saved = parse_physics(comm.from_rank(text));
  for (auto steps = steps_of(names.checkpoints(), comm); !saved && !steps.empty();
       steps.pop_back()) {
    try {
      saved = read_checkpoint_header(names.checkpoints().file(steps.back()), comm).physics;
    } catch (const DamagedCheckpoint&) {
      continue;  // It is reported when the checkpoints are loaded.
    }
  }
  return saved;
}

std::optional<TableKeys> saved_table_keys(const OutputNames& names, const Simulation& simulation) {
  std::optional<TableKeys> keys;
  simulation.domain().comm().on_root([&] {
    if (const auto file = names.checkpoints().file(simulation.step());
        std::filesystem::exists(file))
      keys = read_table_keys(Deck::parse(hdf5::Reader(file).text("/spillway/deck"), file));
  });
  return keys;
}

bool is_already_done(const Case& study, const MpiCommunicator& comm) {
  const OutputNames names{study.settings.directory};
  bool done = false;
  comm.on_root([&] {
    const auto saved = parse_physics(file_content(names.physics()));
    if (saved) {
      require_same_physics(*saved, study.physics, names.folder.string());
    }
    done = summary_is_final(study, file_content(names.summary()));
    // A checkpoint holds its physics too, as does each folder of a run along all axes.
    if (!done && !saved && names.holds_results() && names.checkpoints().steps().empty() &&
        !std::filesystem::exists(names.of_axis('x').physics())) {
      throw bad_input(
          "{}: holds results, but neither a checkpoint nor a whole physics.json to show that they "
          "are this deck's. Replace them with --overwrite, or choose another --output",
          names.folder.string());
    }
  });
  return comm.from_rank(done);
}

bool load_newest_checkpoint(const Case& study, Simulation& simulation, RunLog& log) {
  const MpiCommunicator& comm = simulation.domain().comm();
  const StepFiles files = OutputNames{study.settings.directory}.checkpoints();
  const std::vector<Index> steps = steps_of(files, comm);
  std::vector<std::filesystem::path> damaged;
  for (const Index step : std::views::reverse(steps)) {
    try {
      load(files.file(step), study, simulation);
    } catch (const DamagedCheckpoint& error) {
      log.warn_lastingly(fmt::format("skipping a damaged checkpoint: {}", error.what()));
      damaged.push_back(files.file(step));
      continue;
    }
    comm.on_root([&] {
      for (const auto& file : damaged) std::filesystem::rename(file, file.string() + ".damaged");
    });
    log.state({{"resuming", fmt::format("from {}", files.file(step).string())}});
    return true;
  }
  if (steps.empty()) return false;
  throw AgreedError(
      Exit::bad_input,
      fmt::format("{}: no checkpoint here can be used, and nothing was changed. Restore "
                  "one, or start anew with --overwrite",
                  files.folder.string()));
}

}  // namespace spillway
