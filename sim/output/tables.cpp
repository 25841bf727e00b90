#include "sim/output/tables.hpp"

namespace spillway {

Tables::Tables(const std::filesystem::path& folder, const std::vector<Monitor>& monitors,
               OutputInterval interval, bool drops_closing_row, Simulation& simulation)
    : simulation_(&simulation) {
  for (const Monitor& monitor : monitors) {
    const auto found = std::ranges::find(files_, monitor.file, &File::name);
    File& file = found != files_.end() ? *found : files_.emplace_back(File{monitor.file});
    file.columns.insert(file.columns.end(), monitor.columns.begin(), monitor.columns.end());
    if (interval.is_on() && !monitor.columns.empty()) file.monitors.push_back(&monitor);
  }
  for (File& file : files_) {
    simulation.domain().comm().agree([&] {
      const bool is_root = simulation.domain().comm().is_root();
      if (is_root && (!file.monitors.empty() || std::filesystem::exists(folder / file.name)))
        file.table.emplace(folder / file.name, file.columns, simulation.step(), drops_closing_row);
      for (const Monitor* monitor : std::exchange(file.monitors, {})) {
        file.observers.push_back(simulation.recorder().add(
            monitor->observer(simulation.context(), interval,
                              std::bind_front(&Tables::add_values, this, std::ref(file)))));
        if (monitor->only_writes_rows) file.observers.back()->keep_to_root();
      }
    });
  }
}

void Tables::add_values(File& file, Index step, std::span<const double> values) const {
  file.row.insert(file.row.end(), values.begin(), values.end());
  if (file.row.size() < file.columns.size()) return;
  file.last_row = step;
  const std::vector<double> row = std::exchange(file.row, {});
  if (file.table) file.table->add_row(step, simulation_->clock().time_at(step), row);
}

void Tables::close() {
  simulation_->observe_now();
  for (const File& file : files_) {
    if (file.last_row == simulation_->step()) continue;
    for (Observer* observer : file.observers) simulation_->observe_now(observer);
  }
}

void Tables::flush() {
  simulation_->domain().comm().on_root([&] {
    for (File& file : files_) {
      if (file.table) file.table->flush();
    }
  });
}

void Tables::sync() {
  simulation_->domain().comm().on_root([&] {
    for (File& file : files_) {
      if (file.table) file.table->sync();
    }
  });
}

Index Tables::last_step() const {
  return files_.empty() || !files_.front().table ? -1 : files_.front().table->last_step();
}

}  // namespace spillway
