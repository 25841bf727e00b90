#include "sim/run/resume.hpp"

#include <nlohmann/json.hpp>
#include <ranges>

#include "sim/output/checkpoint.hpp"

namespace spillway {
namespace {

bool summary_is_final(const Job& job, const std::string& text) {
  try {
    const Json summary = Json::parse(text);
    if (summary.at("status") != "finished") return false;
    if (job.solver->convergence(0)) return job.solver->is_met_by(summary.at("results"));
    return summary.at("steps").get<Index>() >= job.settings.last_step ||
           summary.at("time").get<double>() >= job.settings.end_time;
  } catch (const Json::exception&) {
    return false;
  }
}

void load(const std::filesystem::path& file, const Job& job, Simulation& simulation) {
  const World& world = simulation.domain().world();
  const CheckpointHeader header = read_checkpoint_header(file, world);
  world.agree([&] {
    require_same_physics(header.physics, physics_of(job.deck, job.solver->problem()),
                         file.string());
    job.solver->require_resumable(header.step, header.history);
    if (header.step > job.settings.last_step) {
      throw bad_input(
          "{}: is at step {}, past the run's end at step {}; set a later end, or start "
          "anew with --overwrite",
          file.string(), header.step, job.settings.last_step);
    }
    if (header.time > job.settings.end_time) {
      throw bad_input(
          "{}: is at time {}, past the run's end at {}; set a later end, or start anew with "
          "--overwrite",
          file.string(), header.time, job.settings.end_time);
    }
  });
  read_checkpoint_state(file, simulation, header.history);
  job.solver->restore(header.history);
  simulation.start_at(header.step, header.clock);
}

}  // namespace

void adopt_saved_rules(Job& job, const World& world) {
  const OutputNames names{job.settings.directory};
  std::string text;
  std::vector<Index> steps;
  world.on_root([&] {
    text = file_content(names.physics());
    steps = names.checkpoints().steps();
  });
  std::optional<DeckValues> saved = parse_physics(world.from_rank(text));
  for (steps = world.gather<Index>(steps).front(); !saved && !steps.empty(); steps.pop_back()) {
    try {
      saved = read_checkpoint_header(names.checkpoints().file(steps.back()), world).physics;
    } catch (const DamagedCheckpoint&) {
      continue;  // It is reported when the checkpoints are loaded.
    }
  }
  world.agree([&] {
    std::unique_ptr<Solver> solver = saved ? job.solver->as_started(job.deck, *saved) : nullptr;
    if (!solver) return;
    job.solver = std::move(solver);
    job.settings = read_settings(job.deck, *job.solver);
    job.settings.directory = names.folder;
  });
}

bool is_already_done(const Job& job, const World& world) {
  const OutputNames names{job.settings.directory};
  bool done = false;
  world.on_root([&] {
    const auto saved = parse_physics(file_content(names.physics()));
    if (saved) {
      require_same_physics(*saved, physics_of(job.deck, job.solver->problem()),
                           names.folder.string());
    }
    done = summary_is_final(job, file_content(names.summary()));
    // A checkpoint holds its physics too, as does each folder of a run along all axes.
    if (!done && !saved && names.holds_results() && names.checkpoints().steps().empty() &&
        !std::filesystem::exists(names.of_axis('x').physics())) {
      throw bad_input(
          "{}: holds results, but neither a checkpoint nor a whole physics.json to show that they "
          "are this deck's. Replace them with --overwrite, or choose another --output",
          names.folder.string());
    }
  });
  return world.from_rank(done);
}

bool load_newest_checkpoint(const Job& job, Simulation& simulation, Console& console) {
  const World& world = simulation.domain().world();
  const StepFiles files = OutputNames{job.settings.directory}.checkpoints();
  std::vector<Index> steps;
  world.on_root([&] { steps = files.steps(); });
  steps = world.gather<Index>(steps).front();
  std::vector<std::filesystem::path> damaged;
  for (const Index step : std::views::reverse(steps)) {
    try {
      load(files.file(step), job, simulation);
    } catch (const DamagedCheckpoint& error) {
      console.warn_lastingly(fmt::format("skipping a damaged checkpoint: {}", error.what()));
      damaged.push_back(files.file(step));
      continue;
    }
    world.on_root([&] {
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
