#include "sim/run/resume.hpp"

#include <nlohmann/json.hpp>
#include <ranges>

#include "sim/output/checkpoint.hpp"

namespace spillway {
namespace {

bool summary_is_final(const Case& study, const std::string& text) {
  try {
    const Json summary = Json::parse(text);
    if (summary.at("status") != "finished") return false;
    if (study.solver->convergence(0)) return study.solver->is_met_by(summary.at("results"));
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
    require_same_physics(header.physics, physics_of(study.deck, study.solver->problem()),
                         file.string());
    study.solver->require_resumable(header.step, header.history);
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
  read_checkpoint_state(file, simulation, header.history);
  study.solver->restore(header.history);
  simulation.start_at(header.step, header.clock);
}

}  // namespace

void adopt_saved_rules(Case& study, const MpiCommunicator& comm) {
  const OutputNames names{study.settings.directory};
  std::string text;
  std::vector<Index> steps;
  comm.on_root([&] {
    text = file_content(names.physics());
    steps = names.checkpoints().steps();
  });
  std::optional<DeckValues> saved = parse_physics(comm.from_rank(text));
  for (steps = comm.gather<Index>(steps).front(); !saved && !steps.empty(); steps.pop_back()) {
    try {
      saved = read_checkpoint_header(names.checkpoints().file(steps.back()), comm).physics;
    } catch (const DamagedCheckpoint&) {
      continue;  // It is reported when the checkpoints are loaded.
    }
  }
  comm.agree([&] {
    std::unique_ptr<Solver> solver = saved ? study.solver->as_started(study.deck, *saved) : nullptr;
    if (!solver) return;
    study.solver = std::move(solver);
    study.settings = read_settings(study.deck, *study.solver);
    study.settings.directory = names.folder;
  });
}

bool is_already_done(const Case& study, const MpiCommunicator& comm) {
  const OutputNames names{study.settings.directory};
  bool done = false;
  comm.on_root([&] {
    const auto saved = parse_physics(file_content(names.physics()));
    if (saved) {
      require_same_physics(*saved, physics_of(study.deck, study.solver->problem()),
                           names.folder.string());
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

bool load_newest_checkpoint(const Case& study, Simulation& simulation, Console& console) {
  const MpiCommunicator& comm = simulation.domain().comm();
  const StepFiles files = OutputNames{study.settings.directory}.checkpoints();
  std::vector<Index> steps;
  comm.on_root([&] { steps = files.steps(); });
  steps = comm.gather<Index>(steps).front();
  std::vector<std::filesystem::path> damaged;
  for (const Index step : std::views::reverse(steps)) {
    try {
      load(files.file(step), study, simulation);
    } catch (const DamagedCheckpoint& error) {
      console.warn_lastingly(fmt::format("skipping a damaged checkpoint: {}", error.what()));
      damaged.push_back(files.file(step));
      continue;
    }
    comm.on_root([&] {
      for (const auto& file : damaged) std::filesystem::rename(file, file.string() + ".damaged");
    });
    console.say({{"resuming", fmt::format("from {}", files.file(step).string())}});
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
