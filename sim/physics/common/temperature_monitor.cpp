#include "sim/physics/common/temperature_monitor.hpp"

#include <nlohmann/json.hpp>

namespace spillway {

Monitor::Scales heat_flow_scales(const Grid& grid, double conductivity, double span) {
  double volume = 1, length = 0;
  for (int a = 0; a < 3; ++a) {
    volume *= grid.cells[a] * grid.spacing[a];
    length = std::max(length, grid.cells[a] * grid.spacing[a]);
  }
  return [least = 1e-2 * conductivity * span * volume /
                  (length * length)](std::span<const double> row) {
    double largest = least;
    for (const double heat : row) largest = std::max(largest, std::abs(heat));
    return std::vector<double>(row.size(), largest);
  };
}

Facts report_heat_flows(const WordList& columns, std::span<const double> row, Json& results) {
  Facts lines;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    results["heat_flows"][columns[i]] = row[i];
    if (row[i] != 0) lines.push_back({"heat flow", fmt::format("{}: {:.6g}", columns[i], row[i])});
  }
  return lines;
}

}  // namespace spillway
