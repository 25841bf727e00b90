#include "sim/physics/common/time_step.hpp"

#include <cmath>

namespace spillway {

std::optional<double> read_time_step(const Setting& run, double limit, const std::string& cause) {
  if (!std::isnormal(limit)) {
    throw run.error(
        "the stability limit for {} is {:g}, which is no usable time step; use other units", cause,
        limit);
  }
  const Setting time_step = run["time_step"], cfl = run["cfl"];
  if (time_step && cfl) throw cfl.error("give this or time_step, not both");
  if (cfl) {
    if (cfl.positive() <= 1) return cfl.positive() * limit;
    throw cfl.error("is {}, but it is the share of the stability limit; keep it at 1 or below",
                    cfl.positive());
  }
  if (!time_step) return {};
  // The limit as it is printed must pass.
  if (time_step.positive() <= limit * (1 + 5e-9)) return time_step.positive();
  throw time_step.error(
      "is {}, above the stability limit of {:.9g} for {}; lower it, or remove it to have one "
      "chosen",
      time_step.positive(), limit, cause);
}

}  // namespace spillway
