#include "sim/run/shot_runner.hpp"

#include <nlohmann/json.hpp>

namespace spillway {
namespace {

class FolderRunner final : public ShotRunner {
 public:
  FolderRunner(const Case& study, RunOptions options, const RunContext& context)
      : study_(study), options_(std::move(options)), context_(context) {
    // Any earlier results have been dealt with, so what a folder holds is this survey's.
    options_.if_present = IfPresent::resume;
  }

  ShotResult run(int shot) override {
    const Survey& survey = *study_.model->survey;
    const OutputNames names = OutputNames{study_.settings.directory}.of_shot(shot + 1);
    Case own{std::make_unique<Model>(), study_.settings, {}, study_.deck_text, study_.physics};
    own.settings.directory = names.folder;
    own.physics["survey.shot"] = {std::to_string(shot + 1)};
    context_.comm.agree([&] { survey.build(shot, *own.model); });
    const Outcome outcome = run_case(own, options_, context_);
    ShotResult result{.code = outcome.code,
                      .message = outcome.message,
                      .updates = static_cast<double>(own.problem().grid.cells.volume()) *
                                 static_cast<double>(outcome.steps_taken),
                      .stepping_seconds = outcome.stepping_seconds};
    if (outcome.code != Exit::finished) return result;
    context_.comm.on_root([&] {
      result.warnings = Json::parse(file_content(names.summary())).at("warnings");
      result.traces = file_content(names.traces());
      const std::string header = survey.file_header();
      if (!result.traces.starts_with(header) ||
          std::ssize(result.traces) != std::ssize(header) + survey.outline().bytes_per_shot) {
        throw bad_input("{}: does not fit this survey; remove its folder to run the shot again",
                        names.traces().string());
      }
      result.traces.erase(0, header.size());
    });
    return result;
  }

 private:
  const Case& study_;
  RunOptions options_;
  const RunContext& context_;
};

class TraceRunner final : public ShotRunner {
 public:
  TraceRunner(const Case& study, const Placement& largest, const StopWatcher& watcher,
              const RunContext& context)
      : settings_(study.settings),
        survey_(*study.model->survey),
        largest_(largest),
        watcher_(watcher),
        comm_(context.comm),
        reporter_(context.reporter),
        device_(*context.machine->device) {}

  ShotResult run(int shot) override {
    set_up(shot);
    ShotResult result = step_to_end();
    if (result.code != Exit::finished) return result;
    comm_.on_root([&] {
      Json unused;
      for (const auto& diagnostic : model_->diagnostics) {
        for (const Fact& fact : diagnostic->report(simulation_->step(), unused))
          result.warnings.push_back(fact.text);
      }
      result.traces = survey_.traces_of(*model_);
    });
    return result;
  }

 private:
  // The host looks up this often, to show progress and to hear signals.
  static constexpr double look_seconds = 0.5;

  // The simulation refers to the model and the kernels, so those stay where they are.
  void set_up(int shot) {
    const Grid before = model_ ? model_->problem.grid : Grid{};
    const Box shown = model_ ? model_->problem.shown_box() : Box{};
    comm_.agree([&] {
      survey_.build(shot, model_.emplace());
      kernels_ = model_->kernels(device_.launcher());
    });
    for (std::size_t i = 0; const auto& kernels : kernels_) {
      const WordList tiles = kernels->tiles();
      const auto fastest = std::ranges::find(tiles, largest_.tiles.at(i++));
      kernels->use_tile(fastest == tiles.end() ? 0 : static_cast<int>(fastest - tiles.begin()));
    }
    const Problem& problem = model_->problem;
    if (simulation_ && problem.grid.cells == before.cells && problem.shown_box().low == shown.low &&
        problem.shown_box().high == shown.high) {
      simulation_->take_up_model(problem.grid.origin != before.origin);
    } else {
      simulation_.reset();
      comm_.agree([&] {
        plan_ = make_plan(problem, settings_.plan, largest_.budgets, comm_.size(), largest_.rates);
      });
      simulation_ = std::make_unique<Simulation>(*model_, domain_of(problem, comm_, plan_), device_,
                                                 kernels_, plan_, settings_.execution);
    }
    set_start();
  }

  // Zeros need not come from the host.
  void set_start() {
    if (plan_.sweep.store.has_window || !device_.is_gpu() || !survey_.outline().starts_at_rest)
      return simulation_->start_afresh();
    for (const FieldId id : model_->problem.fields.of_kind(FieldKind::state)) {
      const RingView& ring = simulation_->state().store().windows()[id];
      if (ring.data != nullptr)
        device_.fill(Stream::compute, ring.data, 0, ring.slots * ring.plane_bytes);
    }
    device_.synchronize();
    simulation_->start_at(0);
  }

  ShotResult step_to_end() {
    ShotResult result;
    const Stopwatch watch;
    const Index last = settings_.last_step;
    const Index stretch = std::llround(look_seconds / plan_.seconds_per_step);
    const auto cells = static_cast<double>(model_->problem.grid.cells.volume());
    while (simulation_->step() < last) {
      const double ahead = 2 * std::max(look_seconds, plan_.sweep.depth * plan_.seconds_per_step);
      if (const auto reason = watcher_.reason(comm_, ahead)) {
        result.code = Exit::stopped, result.message = "stopped for " + *reason;
        return result;
      }
      if (const auto fault = simulation_->advance(last, stretch)) return diverged(*fault);
      const auto steps = static_cast<double>(simulation_->step());
      result.updates = cells * steps, result.stepping_seconds = watch.seconds();
      reporter_.show({simulation_->step(), last, false, steps / result.stepping_seconds,
                      result.updates / result.stepping_seconds * 1e-6});
    }
    simulation_->observe_now();
    return result;
  }

  [[nodiscard]] ShotResult diverged(const Fault& fault) const {
    const auto [i, j, k] = fault.cell;
    const Grid& grid = model_->problem.grid;
    return {Exit::diverged,
            fmt::format("the solution diverged at step {}, at ({}); {}", fault.step,
                        grid.axes.text(grid.centre(i, j, k)), model_->physics.front()->remedy())};
  }

  const Settings& settings_;
  const Survey& survey_;
  const Placement& largest_;
  const StopWatcher& watcher_;
  const MpiCommunicator& comm_;
  Reporter& reporter_;
  Device& device_;
  std::optional<Model> model_;
  ModelKernels kernels_;
  Plan plan_;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace

std::unique_ptr<ShotRunner> run_in_folders(const Case& study, const RunOptions& options,
                                           const RunContext& context) {
  return std::make_unique<FolderRunner>(study, options, context);
}

std::unique_ptr<ShotRunner> run_for_traces(const Case& study, const Placement& largest,
                                           const StopWatcher& watcher, const RunContext& context) {
  return std::make_unique<TraceRunner>(study, largest, watcher, context);
}

}  // namespace spillway
