#include "io/snapshots.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "io/error.hpp"
#include "io/version.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

constexpr Index snapshot_format = 1;
constexpr const char* series_index = "series.hdf.series";
constexpr const char* xdmf_index = "series.xmf";
constexpr std::string_view series_end = "\n]}\n", xdmf_end = "</Grid>\n</Domain></Xdmf>\n";

// ParaView cannot open an image that is one point thick, so such an axis is written twice.
Extent points_of(Extent cells) {
  return {std::max(cells.x, 2), std::max(cells.y, 2), std::max(cells.z, 2)};
}

std::string dataset_of(const OutputField& field) { return "/VTKHDF/PointData/" + field.name; }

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

std::string series_entry(const std::string& file, double time) {
  return fmt::format(R"(  {{"name": "{}", "time": {}}})", file, time);
}

std::string xdmf_grid(const Grid& grid, const std::vector<OutputField>& fields,
                      const std::string& file, double time) {
  const Extent n = points_of(grid.cells);
  const Point o = grid.centre(0, 0, 0), &h = grid.spacing;
  // XDMF lists every triple as z, y, x.
  std::string text = fmt::format(
      R"( <Grid Name="cells" GridType="Uniform"><Time Value="{}"/>
  <Topology TopologyType="3DCoRectMesh" Dimensions="{} {} {}"/>
  <Geometry GeometryType="ORIGIN_DXDYDZ">
   <DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{} {} {}</DataItem>
   <DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{} {} {}</DataItem>
  </Geometry>
)",
      time, n.z, n.y, n.x, o[2], o[1], o[0], h[2], h[1], h[0]);
  for (const OutputField& field : fields) {
    text += fmt::format(
        R"(  <Attribute Name="{}" AttributeType="{}" Center="Node">
   <DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="HDF">{}:{}</DataItem>
  </Attribute>
)",
        field.name, field.components > 1 ? "Vector" : "Scalar", fmt::join(shape_of(n, field), " "),
        field.type == hdf5::Type::u8 ? "UChar" : "Float", hdf5::size_of(field.type), file,
        dataset_of(field));
  }
  return text + " </Grid>\n";
}

}  // namespace

SnapshotSeries::SnapshotSeries(fs::path folder, Grid grid, std::vector<OutputField> fields,
                               std::string deck, const Team& team)
    : files_{std::move(folder), ".hdf"},
      grid_(grid),
      fields_(std::move(fields)),
      deck_(std::move(deck)),
      team_(&team) {}

Index SnapshotSeries::file_bytes(const Grid& grid, const std::vector<OutputField>& fields) {
  Index bytes = 0;
  for (const OutputField& field : fields) bytes += field.cell_bytes();
  return bytes * points_of(grid.cells).volume();
}

void SnapshotSeries::remove(const fs::path& folder) {
  StepFiles{folder, ".hdf"}.remove_from(0);
  std::error_code ignored;
  for (const char* index : {series_index, xdmf_index}) fs::remove(folder / index, ignored);
  if (!fs::is_symlink(folder)) fs::remove(folder, ignored);  // Only if it is empty now.
}

void SnapshotSeries::keep_up_to(Index step) {
  team_->on_root([&] {
    files_.remove_from(step + 1);
    for (const Index kept : files_.steps()) {
      try {
        times_[kept] = hdf5::Reader(files_.file(kept)).real("/spillway", "time");
      } catch (const Error&) {
        times_.erase(kept);  // An unreadable snapshot is left out of the index, and left alone.
      }
    }
    if (fs::exists(files_.folder / series_index) || !times_.empty()) write_index();
  });
}

void SnapshotSeries::lay_out(hdf5::Writer& file, Index step, double time) const {
  const Extent n = points_of(grid_.cells);
  file.group("/VTKHDF");
  file.attribute("/VTKHDF", "Version", std::array<Index, 2>{1, 0});
  file.attribute("/VTKHDF", "Type", std::string("ImageData"));
  file.attribute("/VTKHDF", "WholeExtent",
                 std::array<Index, 6>{0, n.x - 1, 0, n.y - 1, 0, n.z - 1});
  file.attribute("/VTKHDF", "Origin", grid_.centre(0, 0, 0));
  file.attribute("/VTKHDF", "Spacing", grid_.spacing);
  file.attribute("/VTKHDF", "Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const OutputField& field : fields_) {
    file.dataset(dataset_of(field), field.type, shape_of(n, field));
    file.attribute(dataset_of(field), "units", field.unit);
  }
  const Extent& cells = grid_.cells;
  file.text("/spillway/deck", deck_);
  file.attribute("/spillway", "format_version", std::array{snapshot_format});
  file.attribute("/spillway", "version", std::string(program_version));
  file.attribute("/spillway", "step", std::array{step});
  file.attribute("/spillway", "time", std::array{time});
  file.attribute("/spillway", "cells", std::array<Index, 3>{cells.x, cells.y, cells.z});
}

void SnapshotSeries::write(Index step, double time,
                           const std::function<void(const Sink&)>& produce) {
  const Extent cells = grid_.cells;
  const auto fill = [&](hdf5::Writer& file) {
    produce([&](std::size_t index, PlaneRange planes, const std::byte* data) {
      const OutputField& field = fields_.at(index);
      std::span<const std::byte> values(data, field.cell_bytes() * cells.area() * planes.size());
      std::vector<std::byte> thickened;
      Index run = field.cell_bytes();
      for (int axis = 0; axis < 3; ++axis) {
        if (cells[axis] == 1) values = thickened = doubled(values, run);
        run *= points_of(cells)[axis];
      }
      file.write(dataset_of(field), planes.begin, cells.z == 1 ? 2 : planes.size(), values.data());
    });
  };
  hdf5::Writer::create(
      files_.file(step), file_bytes(grid_, fields_) + std::ssize(deck_), *team_,
      [&](hdf5::Writer& file) { lay_out(file, step, time); }, fill);
  team_->on_root([&] {
    const bool follows = !times_.empty() && step > times_.rbegin()->first &&
                         fs::exists(files_.folder / series_index) &&
                         fs::exists(files_.folder / xdmf_index);
    times_[step] = time;
    follows ? extend_index(step, time) : write_index();
  });
}

void SnapshotSeries::write_index() const {
  std::vector<std::string> entries;
  std::string grids;
  for (const auto& [step, time] : times_) {
    const std::string file = files_.file(step).filename();
    entries.push_back(series_entry(file, time));
    grids += xdmf_grid(grid_, fields_, file, time);
  }
  replace_file(files_.folder / series_index,
               fmt::format("{{\"file-series-version\": \"1.0\", \"files\": [\n{}{}",
                           fmt::join(entries, ",\n"), series_end));
  replace_file(files_.folder / xdmf_index,
               fmt::format("<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\"><Domain>\n"
                           "<Grid Name=\"series\" GridType=\"Collection\" "
                           "CollectionType=\"Temporal\">\n{}{}",
                           grids, xdmf_end));
}

// In place, so a frame costs the same however many came before. A resumed run writes both indexes
// afresh, which mends one that a crash has cut short.
void SnapshotSeries::extend_index(Index step, double time) const {
  const auto insert = [&](const char* index, const std::string& entry, std::string_view end) {
    const File out(files_.folder / index, O_WRONLY | O_APPEND);
    out.truncate(static_cast<Index>(fs::file_size(files_.folder / index) - end.size()));
    out.write(entry + std::string(end));
  };
  const std::string file = files_.file(step).filename();
  insert(series_index, ",\n" + series_entry(file, time), series_end);
  insert(xdmf_index, xdmf_grid(grid_, fields_, file, time), xdmf_end);
}

}  // namespace spillway
