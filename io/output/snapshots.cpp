#include "io/output/snapshots.hpp"

#include <algorithm>

#include "io/base/version.hpp"
#include "io/deck/deck.hpp"
#include "io/output/plane_batch.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

constexpr Index snapshot_format = 1;

std::string dataset_of(const OutputField& field) { return Frame::array_group + field.name; }

hdf5::Shape shape_of(Extent points, const OutputField& field) {
  hdf5::Shape shape{points.z, points.y, points.x};
  if (field.components > 1) shape.push_back(field.components);
  return shape;
}

// Repeats every run of `run` bytes.
std::vector<std::byte> doubled(std::span<const std::byte> values, Index run) {
  std::vector<std::byte> twice;
  twice.reserve(2 * values.size());
  for (auto at = values.begin(); at != values.end(); at += run) {
    twice.insert(twice.end(), at, at + run);
    twice.insert(twice.end(), at, at + run);
  }
  return twice;
}

// The one setting on which a field's values depend and which a resumed run may change.
std::optional<double> start_of_averages(const std::string& deck_text) {
  const Deck deck = Deck::parse(deck_text, "the stored deck");
  const Setting start = deck["output"]["average_from"];
  return start ? std::optional(start.number()) : std::nullopt;
}

}  // namespace

SnapshotSeries::SnapshotSeries(fs::path folder, Grid grid, std::vector<OutputField> fields,
                               std::string deck, const Communicator& comm)
    : files_{std::move(folder), ".hdf"},
      axes_(grid.axes),
      grid_(grid.in_users_axes()),
      fields_(std::move(fields)),
      deck_(std::move(deck)),
      comm_(&comm) {}

void SnapshotSeries::remove(const fs::path& folder) {
  StepFiles{folder, ".hdf"}.remove_all();
  SeriesIndex::remove(folder);
  std::error_code ignored;
  if (!fs::is_symlink(folder)) fs::remove(folder, ignored);  // Only if it is empty now.
}

std::vector<std::string> SnapshotSeries::open() {
  std::vector<std::string> warnings;
  comm_->on_root([&] {
    for (const std::string& reason : index_.emplace(files_.folder).unreadable()) {
      warnings.push_back("a file is left out of its series: " + reason);
    }
  });
  return warnings;
}

Frame SnapshotSeries::frame_at(Index step, double time) const {
  Frame frame{time, grid_.centre(0, 0, 0), grid_.spacing};
  for (const OutputField& field : fields_) {
    if (step < field.first_step) continue;
    frame.arrays[field.name] = {shape_of(snapshot_points(grid_.cells), field), size_of(field.type)};
  }
  return frame;
}

bool SnapshotSeries::has_other_frames() const {
  return index_ && std::ranges::any_of(index_->frames(), [&](const auto& entry) {
           const Frame own = frame_at(entry.first, 0);
           return !own.covers(entry.second) || !entry.second.covers(own);
         });
}

bool SnapshotSeries::would_lose_results(Index step, double time) const {
  const auto& frames = index_.value().frames();
  if (!frames.contains(step)) return false;
  const Frame& old = frames.at(step);
  if (old.time != time || !frame_at(step, time).covers(old)) return true;
  const auto is_mean = [](const auto& array) { return array.first.starts_with("mean_"); };
  return std::ranges::any_of(old.arrays, is_mean) &&
         start_of_averages(hdf5::Reader(files_.file(step)).text("/spillway/deck")) !=
             start_of_averages(deck_);
}

void SnapshotSeries::lay_out(hdf5::Writer& file, Index step, double time) const {
  const Extent n = snapshot_points(grid_.cells);
  file.group("/VTKHDF/PointData");
  file.attribute("/VTKHDF", "Version", std::array<Index, 2>{1, 0});
  file.attribute("/VTKHDF", "Type", std::string("ImageData"));
  file.attribute("/VTKHDF", "WholeExtent",
                 std::array<Index, 6>{0, n.x - 1, 0, n.y - 1, 0, n.z - 1});
  file.attribute("/VTKHDF", "Origin", grid_.centre(0, 0, 0));
  file.attribute("/VTKHDF", "Spacing", grid_.spacing);
  file.attribute("/VTKHDF", "Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const OutputField& field : fields_) {
    if (step < field.first_step) continue;
    file.dataset(dataset_of(field), field.type, shape_of(n, field));
    file.attribute(dataset_of(field), "units", field.unit);
    if (!field.sampling) continue;
    file.attribute(dataset_of(field), "at", field.sampling->at);
    file.attribute(dataset_of(field), "time", std::array{time + field.sampling->lead});
  }
  const Extent& cells = grid_.cells;
  file.text("/spillway/deck", deck_);
  file.attribute("/spillway", "format_version", std::array{snapshot_format});
  file.attribute("/spillway", "version", std::string(program_version));
  file.attribute("/spillway", "step", std::array{step});
  file.attribute("/spillway", "time", std::array{time});
  file.attribute("/spillway", "cells", std::array<Index, 3>{cells.x, cells.y, cells.z});
}

void SnapshotSeries::fill(hdf5::Writer& file, Index step,
                          const std::function<void(const Sink&)>& produce) const {
  const Extent cells = axes_(grid_.cells), points = snapshot_points(cells);
  const Index plane_bytes = snapshot_bytes(cells, fields_) / points.z;
  const auto batch_planes = static_cast<int>(
      std::clamp<Index>(output_batch_bytes / std::max<Index>(plane_bytes, 1), 1, points.z));
  std::vector<PlaneBatch> batches;
  batches.reserve(fields_.size());
  for (const OutputField& field : fields_) {
    batches.emplace_back(field, points, axes_, batch_planes,
                         std::bind_front(&hdf5::Writer::write_run, &file, dataset_of(field)));
  }
  produce([&](std::size_t index, PlaneRange planes, const std::byte* data) {
    const OutputField& field = fields_.at(index);
    if (step < field.first_step) return;
    std::span<const std::byte> values(data, field.cell_bytes() * cells.area() * planes.size());
    std::vector<std::byte> thickened;
    Index run = field.cell_bytes();
    for (int axis = 0; axis < 3; ++axis) {
      if (cells[axis] == 1) values = thickened = doubled(values, run);
      run *= points[axis];
    }
    if (cells.z == 1) planes = {0, 2};
    if (axes_.are_swapped()) return batches[index].add(planes, values.data());
    file.write(dataset_of(field), planes.begin, planes.size(), values.data());
  });
  for (PlaneBatch& batch : batches) batch.flush();
}

void SnapshotSeries::write(Index step, double time,
                           const std::function<void(const Sink&)>& produce) {
  const auto file = start(step, time, produce, {});
  if (!file) return;
  file->publish();
  add_to_index(step, time);
}

std::unique_ptr<hdf5::Writer> SnapshotSeries::start(Index step, double time,
                                                    const std::function<void(const Sink&)>& produce,
                                                    std::span<std::byte> spool) {
  std::string kept;
  comm_->on_root([&] {
    if (!would_lose_results(step, time)) return;
    kept = fmt::format(
        "{}: an earlier run wrote some of these steps with other settings, and its files were kept "
        "in place of new ones; each holds the deck that made it",
        files_.folder.string());
    kept_warning_ = kept;
  });
  if (!comm_->from_root(kept).empty()) return nullptr;
  return std::make_unique<hdf5::Writer>(
      files_.file(step), snapshot_bytes(grid_.cells, fields_) + std::ssize(deck_), *comm_,
      [&](hdf5::Writer& file) { lay_out(file, step, time); },
      [&](hdf5::Writer& file) { fill(file, step, produce); }, spool);
}

void SnapshotSeries::add_to_index(Index step, double time) {
  comm_->on_root([&] { index_.value().add(step, frame_at(step, time)); });
}

}  // namespace spillway
