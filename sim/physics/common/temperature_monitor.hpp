// What every solver with a temperature puts into its tables and its summary.
#pragma once

#include "sim/model/model.hpp"

namespace spillway {

// `Totals` has a sum, a least and a most, of temperatures less `reference`, and `count(totals)`
// gives their number. `span` is the range of the temperatures in the deck.
template <class Totals, class Count>
Monitor temperature_monitor(PhysicsId<Totals> physics, double reference, double span,
                            const Count& count) {
  Monitor monitor = monitor_of_sums(
      physics, {"temperature", "lowest_temperature", "highest_temperature"}, [=](auto planes) {
        const Totals total = total_of(planes);
        return std::vector<double>{reference + total.sum / count(total), reference + total.least,
                                   reference + total.most};
      });
  monitor.scales = [span](std::span<const double> row) {
    return std::vector<double>(3, std::max(row[2] - row[1], span / 100));
  };
  return monitor;
}

// For `Monitor::scales`: the largest flow, or if all die away, a small part of what the box could
// conduct.
Monitor::Scales heat_flow_scales(const Grid& grid, double conductivity, double span);

// Adds the last row of heat_flows.csv to `results`, and returns the lines to print.
Facts report_heat_flows(const WordList& columns, std::span<const double> row, Json& results);

}  // namespace spillway
