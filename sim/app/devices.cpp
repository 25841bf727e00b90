#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "sim/app/commands.hpp"
#include "sim/comm/mpi_presence.hpp"
#include "sim/device/gpus.hpp"
#include "sim/device/host_limits.hpp"
#include "sim/plan/calibration.hpp"

namespace spillway {
namespace {

// Of the flow solver with walls.
constexpr Index state_bytes_per_cell = 41, bytes_per_update = 80;

std::string cube_that_fits(Index bytes) {
  const double cells = static_cast<double>(bytes) / state_bytes_per_cell;
  return fmt::format("{} million cells ({}^3)", format_count(std::llround(cells * 1e-6)),
                     static_cast<int>(std::cbrt(cells)));
}

Facts describe_gpu(int ordinal, const GpuFacts& gpu) {
  const std::unique_ptr<Device> device = open_gpu(ordinal);
  const Index spare = device->spare_bytes();
  Rates rates;
  measure_copies(*device, std::clamp(spare / 4, MiB, 256 * MiB), rates);
  const double copy = copy_bandwidth(*device);
  const double steps_to_hide = state_bytes_per_cell / rates.link_both / (bytes_per_update / copy);
  return {{fmt::format("GPU {}", ordinal),
           fmt::format("{}, sm_{}, {}, of which a run may use {}", gpu.name, gpu.capability,
                       format_bytes(gpu.memory_bytes), format_bytes(spare))},
          {"  bandwidth",
           fmt::format("{:.0f} GB/s on the card; over the link {:.1f} GB/s one way, {:.1f} GB/s "
                       "each way at once",
                       copy * 1e-9, rates.link_alone * 1e-9, rates.link_both * 1e-9)},
          {"  peer access", gpu.peers.empty()
                                ? "to no other GPU, so halos between cards go through the host"
                                : fmt::format("to GPU {}, so those halos go GPU to GPU",
                                              fmt::join(gpu.peers, ", "))},
          {"  resident", "flow of up to " + cube_that_fits(spare)},
          {"  streamed",
           fmt::format("about {:.0f} steps per pass hide the link", std::ceil(steps_to_hide))},
          {"  unified",
           gpu.can_oversubscribe ? "supported" : "not supported: no concurrent managed access"}};
}

Index usable_cores() { return std::min<Index>(std::ssize(granted_cores()), core_quota()); }

Json devices_json() {
  Json gpus = Json::array();
  for (const GpuFacts& gpu : survey_gpus().gpus) {
    gpus.push_back({{"name", gpu.name}, {"memory_bytes", gpu.memory_bytes}});
  }
  return {{"cores", usable_cores()},
          {"host_bytes", available_host_bytes()},
          {"mpi", has_mpi()},
          {"gpus", gpus}};
}

}  // namespace

void devices_command(const MpiCommunicator& comm, bool json) {
  Console console(comm);
  comm.on_root([&] {
    if (json) return console.say(devices_json().dump(2));
    const Index host = available_host_bytes();
    console.list({{"host", fmt::format("{}, {} cores and {} for this process", processor_name(),
                                       usable_cores(), format_bytes(host))},
                  {"  holds", "flow of up to " + cube_that_fits(host) + ", streamed or on the CPU"},
                  {"ranks", has_mpi() ? "any number, under mpirun or srun"
                                      : "one, since this build has no MPI"}});
    const GpuSurvey survey = survey_gpus();
    if (survey.gpus.empty()) {
      return console.list({{"GPU", fmt::format("none: {}. Runs use the CPU", survey.why_none)}});
    }
    console.list(
        {{"driver", fmt::format("{}; built with {}", survey.driver, survey.runtime)},
         {"modules", survey.module_loading + " loading; a run loads its kernels before it reads "
                                             "the free memory"}});
    for (int i = 0; i < std::ssize(survey.gpus); ++i) console.list(describe_gpu(i, survey.gpus[i]));
  });
}

}  // namespace spillway
