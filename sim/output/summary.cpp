#include "sim/output/summary.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "io/base/version.hpp"
#include "io/output/output_folder.hpp"
#include "sim/output/digest.hpp"
#include "sim/plan/plan_report.hpp"

namespace spillway {
namespace {

// Totals over all ranks, but the peak of any one.
std::optional<Residency> residency_of(Simulation& simulation) {
  const auto mine = simulation.state().store().residency();
  if (!mine) return {};
  const MpiCommunicator& comm = simulation.domain().comm();
  return Residency{comm.sum(mine->bytes_to_device), comm.sum(mine->bytes_to_host),
                   comm.sum(mine->faults), -comm.min(-mine->peak_bytes)};
}

}  // namespace

const char* status_of(Exit code) {
  if (code == Exit::finished) return "finished";
  if (code == Exit::stopped) return "stopped";
  if (code == Exit::unconverged) return "unconverged";
  return code == Exit::diverged ? "diverged" : "failed";
}

Fact describe_halos(Simulation& simulation) {
  const Domain& domain = simulation.domain();
  const std::vector<int> by_ipc = simulation.halo().ipc_sources();
  const auto hosted = domain.comm().gather<int>(simulation.halo().host_sources());
  std::vector<std::string> pairs;
  for (std::size_t to = 0; to < hosted.size(); ++to) {
    for (const int from : hosted[to]) pairs.push_back(fmt::format("{} to {}", from, to));
  }
  const StoreContext& context = simulation.state().context();
  if (!pairs.empty() && context.options.halo == HaloPath::mpi &&
      !context.sweep.store.window_is_copy)
    return {"mpi", "from device memory, through MPI"};
  if (!domain.comm().any(!by_ipc.empty())) {
    return pairs.empty() ? Fact{"none", "no planes pass between ranks"}
                         : Fact{"host", "through host memory"};
  }
  if (pairs.empty()) return {"ipc", "GPU to GPU through CUDA IPC"};
  return {"mixed",
          fmt::format("CUDA IPC, but through the host from rank {}", fmt::join(pairs, ", "))};
}

Index step_of_results(const std::filesystem::path& summary) {
  try {
    const Json json = Json::parse(file_content(summary));
    return json.at("state_checksum").is_null() ? -1 : json.at("steps").get<Index>();
  } catch (const Json::exception&) {
    return -1;
  }
}

void set_summary_aside(const OutputNames& names) {
  if (!std::filesystem::exists(names.summary())) return;
  if (step_of_results(names.summary()) >= step_of_results(names.earlier_summary())) {
    std::filesystem::rename(names.summary(), names.earlier_summary());
  } else {
    std::filesystem::remove(names.summary());
  }
}

void publish_summary(const OutputNames& names, const Json& summary) {
  replace_file(names.summary(), summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  if (std::filesystem::exists(names.earlier_summary()) &&
      step_of_results(names.summary()) >= step_of_results(names.earlier_summary())) {
    std::filesystem::remove(names.earlier_summary());
  }
}

Json start_summary(const Case& study, const Machine& machine, const Placement& placement,
                   const Outcome& outcome, int ranks) {
  const Problem& problem = study.problem();
  const Extent n = problem.shown_grid().in_users_axes().cells;
  Json summary = {{"status", status_of(outcome.code)},
                  {"version", program_version},
                  {"solver", study.physics.at("run.solver").text},
                  {"steps", outcome.step},
                  {"time", outcome.time},
                  {"time_step", problem.time_step},
                  {"cells", {n.x, n.y, n.z}},
                  {"backend", machine.device->is_gpu() ? "cuda" : "cpu"},
                  {"device", machine.device->name()},
                  {"threads", machine.threads},
                  {"ranks", ranks},
                  {"mlups", outcome.mlups(problem)},
                  {"expected_mlups", placement.estimate.mlups},
                  {"setup_seconds", outcome.setup_seconds},
                  {"stepping_seconds", outcome.stepping_seconds},
                  {"state_checksum", nullptr},
                  {"results", Json::object()}};
  summary.update(plan_entries(problem, placement.plan));
  if (!outcome.message.empty()) summary["message"] = outcome.message;
  return summary;
}

void write_summary(const Case& study, const Machine& machine, const Placement& placement,
                   Simulation& simulation, const Outcome& outcome, RunLog& log) {
  const MpiCommunicator& comm = simulation.domain().comm();
  const Problem& problem = study.problem();
  // After a fault the state is some way past it, by an amount that depends on the plan.
  const bool sound = outcome.code != Exit::diverged && outcome.code != Exit::failed;
  Json summary = start_summary(study, machine, placement, outcome, comm.size());
  summary["time_step"] = simulation.clock().time_step();
  summary["halo"] = describe_halos(simulation).label;
  if (sound) {
    summary["state_checksum"] =
        fmt::format("{:016x}", digest_of(simulation).total(FieldKind::state));
  }
  summary["device_bytes"] = -comm.min(-simulation.device_bytes());
  if (problem.cfl) summary["replays"] = outcome.replays;
  if (const auto pages = residency_of(simulation)) {
    summary["residency"] = {{"bytes_to_device", pages->bytes_to_device},
                            {"bytes_to_host", pages->bytes_to_host},
                            {"faults", pages->faults},
                            {"peak_bytes", pages->peak_bytes}};
    log.state(
        {{"residency",
          fmt::format("{} to the device, {} back, {} faults, {} at most (a model)",
                      format_bytes(pages->bytes_to_device), format_bytes(pages->bytes_to_host),
                      format_count(pages->faults), format_bytes(pages->peak_bytes))}});
  }
  const auto& diagnostics = study.model->diagnostics;
  for (const auto& diagnostic : diagnostics) {
    if (sound) log.state(diagnostic->report(outcome.step, summary["results"]));
  }
  summary["warnings"] = log.warnings();
  comm.on_root([&] {
    if (sound && outcome.step >= outcome.step_of_earlier_files) {
      for (const auto& diagnostic : diagnostics) diagnostic->write_files(study.settings.directory);
    }
    publish_summary(OutputNames{study.settings.directory}, summary);
  });
  log.state({{status_of(outcome.code),
              fmt::format("at step {} after {} at {} MLUPS; results are in {}",
                          format_count(outcome.step), format_duration(outcome.stepping_seconds),
                          format_count(std::llround(outcome.mlups(problem))),
                          study.settings.directory.string())}});
}

}  // namespace spillway
