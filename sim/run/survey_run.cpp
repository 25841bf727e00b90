#include "sim/run/survey_run.hpp"

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "io/output/survey_file.hpp"
#include "sim/comm/tags.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/plan/plan_report.hpp"
#include "sim/run/resume.hpp"
#include "sim/run/shot_runner.hpp"
#include "sim/run/survey_reporter.hpp"

namespace spillway {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShotResult, code, message, warnings, updates, stepping_seconds)

namespace {

// Shots go in rounds: one for each rank, or one for all. So the finished shots are always the
// first.
class SurveyRun {
 public:
  SurveyRun(const Case& study, const RunOptions& options, const RunContext& context)
      : study_(study),
        options_(options),
        context_(context),
        comm_(context.comm),
        survey_(*study.model->survey),
        outline_(survey_.outline()),
        names_{study.settings.directory},
        log_(context.reporter),
        reporter_(context.reporter, outline_.shots),
        machine_(context.machine != nullptr
                     ? *context.machine
                     : own_machine_.emplace(open_machine(comm_, study.settings.backend))) {}

  // It changes no file.
  void prepare() {
    comm_.on_root([&] {
      file_.emplace(names_, survey_.file_header(), outline_.bytes_per_shot,
                    options_.if_present == IfPresent::resume);
      done_ = std::min(file_->progress().shots, outline_.shots);
    });
    done_ = comm_.from_rank(done_);
    takes_whole_shots_ =
        comm_.size() > 1 && 2 * (outline_.shots - done_) > comm_.size() && fits_one_rank();
    if (!takes_whole_shots_) placement_ = place(study_, comm_, machine_, comm_.size());
    log_.state(plan_facts(study_, placement_, machine_.description));
    if (comm_.size() > 1) {
      log_.state({{"ranks", takes_whole_shots_
                                ? fmt::format("{} take whole shots; the figures above are for one",
                                              comm_.size())
                                : fmt::format("{} share each shot", comm_.size())}});
    }
    for (const WordList& warnings : {machine_.warnings, plan_warnings(study_, placement_)}) {
      for (const std::string& warning : warnings) log_.warn(warning);
    }
    keep_model();
    if (done_ > 0) log_.state({{"resuming", fmt::format("after shot {}", format_count(done_))}});
  }

  Outcome run() {
    const StopWatcher watcher(context_.stop, options_.since_launch, study_.settings.wall_seconds);
    const RunContext team{takes_whole_shots_ ? alone_ : comm_, reporter_, context_.stop, &machine_};
    const auto runner = has_shot_folders(study_.settings)
                            ? run_in_folders(study_, options_, team)
                            : run_for_traces(study_, placement_, watcher, team);
    outcome_.setup_seconds = watcher.seconds_since_launch();
    try {
      comm_.on_root([&] {
        file_.value().cut_back();
        require_space(names_.traces(), (outline_.shots - done_) * outline_.bytes_per_shot);
      });
      while (done_ < outline_.shots && outcome_.code == Exit::finished) {
        if (const auto reason = watcher.reason(comm_, 0)) {
          end_with({Exit::stopped, "stopped for " + *reason});
        } else {
          run_round(*runner);
        }
      }
      comm_.on_root([&] { file_.value().wait(); });
    } catch (const AgreedError& error) {
      end_with({error.code(), error.what()});
    }
    comm_.on_root([&] { write_summary(); });
    return outcome_;
  }

 private:
  // Leaves the placement at that for one rank, if so.
  bool fits_one_rank() {
    bool fits = false;
    try {
      placement_ = place(study_, alone_, machine_, 1);
      fits = !placement_.plan.sweep.store.has_window;
    } catch (const Error&) {
      fits = false;  // If sharing is no help, the plan for all ranks says why.
    }
    return !comm_.any(!fits);
  }

  void keep_model() {
    const bool is_read_again = outline_.cuts_model || has_shot_folders(study_.settings);
    if (!is_read_again || outline_.model_bytes == 0 || outline_.shots == 1) return;
    const Index bytes =
        placement_.estimate.host_bytes + (outline_.cuts_model ? 0 : outline_.model_bytes);
    if (bytes <= placement_.budgets.host) return survey_.keep_model();
    log_.warn(
        fmt::format("the model's files are read again for each shot; with {} of host memory for "
                    "each rank, they "
                    "would be read once",
                    format_bytes(bytes)));
  }

  // A rank that works alone tells the others of its failure when the round ends.
  ShotResult attempt(ShotRunner& runner, int shot) const {
    if (comm_.size() > 1 && !takes_whole_shots_) return runner.run(shot);
    try {
      return runner.run(shot);
    } catch (const std::exception&) {
      const Error error = current_error();
      return {error.code(), error.what()};
    }
  }

  void run_round(ShotRunner& runner) {
    const int count = takes_whole_shots_ ? std::min(comm_.size(), outline_.shots - done_) : 1;
    const int place = takes_whole_shots_ ? comm_.rank() : 0;
    reporter_.start_round(done_, count);
    ShotResult mine = place < count ? attempt(runner, done_ + place) : ShotResult{};
    const auto packed = comm_.gather<std::uint8_t>(nlohmann::json::to_cbor(mine));
    std::vector<ShotResult> results;
    double seconds = 0;
    for (int rank = 0; rank < count; ++rank) {
      const ShotResult& result =
          results.emplace_back(nlohmann::json::from_cbor(packed[rank]).get<ShotResult>());
      seconds = std::max(seconds, result.stepping_seconds), updates_ += result.updates;
    }
    outcome_.stepping_seconds += seconds;
    for (int rank = 0; rank < count; ++rank) {
      if (results[rank].code != Exit::finished) {
        end_with(results[rank]);
        break;
      }
      append(rank, mine.traces, results[rank].warnings);
    }
    comm_.on_root([&] { file_.value().commit(); });
  }

  // Rank 0 takes one shot at a time, in the place of its own.
  void append(int from, std::string& traces, WordList warnings) {
    Messages messages;
    if (from != 0 && comm_.rank() == from)
      messages.send(0, tags::traces, std::as_bytes(std::span(traces)));
    if (from != 0 && comm_.is_root())
      messages.receive(from, tags::traces, std::as_writable_bytes(std::span(traces)));
    messages.wait();
    std::erase_if(warnings,
                  [&](const auto& w) { return std::ranges::count(log_.warnings(), w) > 0; });
    comm_.on_root([&] { file_.value().append(traces, warnings); });
    ++done_;
  }

  void end_with(const ShotResult& shot) {
    outcome_.code = shot.code;
    outcome_.message =
        fmt::format("in shot {}, {}", std::min(done_ + 1, outline_.shots), shot.message);
    if (shot.code != Exit::stopped || shot.message.ends_with("--resume")) return;
    outcome_.message += "; run again with --resume";
    if (!has_shot_folders(study_.settings))
      outcome_.message += ". That starts the shot anew, unless output.checkpoint_every is set";
  }

  void write_summary() {
    const SurveyProgress& progress = file_.value().progress();
    for (const std::string& warning : progress.warnings) log_.warn(warning);
    if (progress.more_warnings > 0)
      log_.warn(
          fmt::format("later shots drew {} more warnings", format_count(progress.more_warnings)));
    const Extent n = outline_.cells;
    const double seconds = outcome_.stepping_seconds,
                 mlups = seconds > 0 ? updates_ / seconds * 1e-6 : 0;
    const int teams = takes_whole_shots_ ? comm_.size() : 1;
    const Index steps = study_.settings.last_step;
    Json summary = start_summary(study_, machine_, placement_, outcome_, comm_.size());
    if (outcome_.code == Exit::finished || outcome_.code == Exit::stopped)
      summary["state_checksum"] = fmt::format("{:016x}", progress.checksum);
    summary.update({{"steps", steps},
                    {"time", static_cast<double>(steps) * study_.problem().time_step},
                    {"cells", {n.x, n.y, n.z}},
                    {"ranks_per_shot", comm_.size() / teams},
                    {"busy_ranks", teams * placement_.plan.ranks},
                    {"mlups", mlups},
                    {"expected_mlups", teams * placement_.estimate.mlups},
                    {"results",
                     {{"shots", outline_.shots},
                      {"finished_shots", done_},
                      {"traces", done_ * outline_.traces_per_shot}}},
                    {"warnings", log_.warnings()}});
    publish_summary(names_, summary);
    log_.state(
        {{status_of(outcome_.code),
          fmt::format("{} of {} shots after {} at {} MLUPS; results are in {}", format_count(done_),
                      format_count(outline_.shots), format_duration(seconds),
                      format_count(std::llround(mlups)), names_.folder.string())}});
  }

  const Case& study_;
  const RunOptions& options_;
  const RunContext& context_;
  const MpiCommunicator& comm_;
  const MpiCommunicator alone_{MpiCommunicator::Alone{}};
  Survey& survey_;
  Survey::Outline outline_;
  OutputNames names_;
  RunLog log_;
  SurveyReporter reporter_;
  std::optional<Machine> own_machine_;
  Machine& machine_;
  Placement placement_;             // Of the largest shot.
  std::optional<SurveyFile> file_;  // On rank 0.
  bool takes_whole_shots_ = false;
  int done_ = 0;
  double updates_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run_survey(const Case& study, const RunOptions& options, const RunContext& context) {
  const MpiCommunicator& comm = context.comm;
  const OutputNames names{study.settings.directory};
  std::optional<SetUpPhase> set_up(context.stop);
  std::optional<OutputFolder> folder;
  comm.on_root([&] {
    if (!options.trace.empty())
      throw bad_input("--trace: a timeline is of one run; take [survey] out of the deck");
    folder.emplace(names, options.if_present);
  });
  if (options.if_present == IfPresent::resume && is_already_done(study, comm)) {
    context.reporter.say(names.folder.string() + " holds a finished run; there is nothing to do");
    return {};
  }
  SurveyRun survey(study, options, context);
  survey.prepare();
  comm.on_root([&] { folder.value().claim(); });
  if (has_shot_folders(study.settings)) {
    const std::string reason = why_not_shared(names.folder, comm);
    if (!reason.empty()) throw AgreedError(Exit::failed, reason);
  }
  comm.agree(check_interruption);
  set_up.reset();
  comm.on_root([&] {
    folder.value().start(physics_text(study.physics));
    set_summary_aside(names);
  });
  return survey.run();
}

}  // namespace spillway
