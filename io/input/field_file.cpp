#include "io/input/field_file.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "io/input/own_grid.hpp"
#include "io/input/resampling.hpp"

namespace spillway {
namespace {

// A file that is read through for each batch gets larger ones.
constexpr Index ordered_batch_cells = Index{1} << 23, scattered_batch_cells = Index{1} << 25;

struct Finding {
  Cell cell;
  double value;
};

struct Survey {
  ValueRange range;
  std::optional<Finding> refused;
  // Of a size that hardly any quantity has, but that swapped bytes often give.
  std::optional<Finding> outlandish;
};

Survey survey(ArraySource& source, Extent cells, Sign sign) {
  Survey found;
  source.read({0, cells.z}, [&](Cell at, int axis, std::span<const double> values) {
    for (const double value : values) {
      if (!is_allowed(value, sign)) {
        found.refused = {at, value};
        return false;
      }
      const double size = std::abs(value);
      if (!found.outlandish && size != 0 && (size < 1e-30 || size > 1e30)) {
        found.outlandish = {at, value};
      }
      found.range.include({value, value});
      ++at[axis];
    }
    return true;
  });
  return found;
}

// The advice, if the file makes sense in the other byte order.
std::optional<std::string> byte_order_advice(const Setting& table, const ArraySource& source,
                                             Extent cells, Sign sign) {
  const auto swapped = source.with_bytes_swapped();
  if (!swapped) return {};
  const Survey other = survey(*swapped, cells, sign);
  if (other.refused || other.outlandish) return {};
  const bool is_big = table["byte_order"].choice({"little", "big"}, 0) == 1;
  return fmt::format(
      "In the other byte order its values run from {:.6g} to {:.6g}; set byte_order = \"{}\"",
      other.range.least, other.range.most, is_big ? "little" : "big");
}

}  // namespace

std::string requirement(Sign sign) {
  if (sign == Sign::any) return "a finite number";
  return sign == Sign::positive ? "greater than 0" : "0 or more";
}

FieldFile::FieldFile(const Setting& table, const Grid& grid, Sign sign,
                     std::optional<int> component, Resampling resampling)
    : FieldFile(open(table, grid, sign, component, resampling), table, grid, sign) {}

std::unique_ptr<ArraySource> FieldFile::open(const Setting& table, const Grid& grid, Sign sign,
                                             std::optional<int> component, Resampling resampling) {
  if (!table["spacing"] && !table["origin"]) return open_array(table, grid, component);
  const Grid own =
      read_own_grid(table, grid, component.has_value(), resampling.shares_first_sample);
  return resample(FieldFile(open_array(table, own, component), table, own, sign), own, grid,
                  resampling.averages_inverse);
}

FieldFile::FieldFile(std::unique_ptr<ArraySource> source, const Setting& table, const Grid& grid,
                     Sign sign)
    : source_(std::move(source)), grid_(grid) {
  const Index batch =
      source_->keeps_planes_together() ? ordered_batch_cells : scattered_batch_cells;
  batch_planes_ = static_cast<int>(std::max<Index>(1, batch / grid.cells.area()));

  const Survey found = survey(*source_, grid.cells, sign);
  range_ = found.range;
  // A byte order that the user has stated is believed unless it gives a value that is not allowed.
  if (!found.refused && (!found.outlandish || table["byte_order"])) return;
  const auto advice = byte_order_advice(table, *source_, grid.cells, sign);
  if (!found.refused && !advice) return;
  const auto [swept, value] = found.refused ? *found.refused : *found.outlandish;
  const Cell cell = grid.axes(swept);
  const Point at = grid.in_users_axes().centre(cell[0], cell[1], cell[2]);
  throw table.error("{} holds {} in cell [{}, {}, {}], at ({:.6g}, {:.6g}, {:.6g}){}. {}",
                    table["file"].input_file().string(),
                    std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value), cell[0], cell[1],
                    cell[2], at[0], at[1], at[2],
                    found.refused ? ", but each value must be " + requirement(sign) : "",
                    advice.value_or("Correct the file"));
}

Cell FieldFile::nearest_cell(const Point& at) const {
  Cell cell{};
  for (int axis = 0; axis < 3; ++axis) {
    const double index = (at.at(axis) - grid_.origin.at(axis)) / grid_.spacing.at(axis);
    cell.at(axis) = static_cast<int>(std::clamp(index, 0.0, grid_.cells[axis] - 1.0));
  }
  return cell;
}

std::shared_ptr<const FieldFile::Planes> FieldFile::planes_with(int z) {
  // One lock for all files, since HDF5 takes one thread at a time. A resampled file reads
  // another.
  static std::recursive_mutex reading;
  const std::scoped_lock lock(reading);
  for (const auto& batch : kept_) {
    if (batch->planes.contains(z)) return batch;
  }
  for (const auto& batch : {newest_, older_.lock()}) {
    if (batch && batch->planes.contains(z)) return batch;
  }
  older_ = std::exchange(newest_, nullptr);

  const Extent n = grid_.cells;
  const int first = z - z % batch_planes_;
  const PlaneRange planes{first, std::min(first + batch_planes_, n.z)};
  const auto batch =
      std::make_shared<Planes>(Planes{planes, n, std::vector<double>(planes.size() * n.area())});
  const std::array<Index, 3> strides{1, n.x, n.area()};
  source_->read(planes, [&](Cell at, int axis, std::span<const double> values) {
    double* to = batch->values.data() + batch->offset(at[1], at[2]) + at[0];
    for (Index i = 0; i < std::ssize(values); ++i) to[i * strides[axis]] = values[i];
    return true;
  });
  if (keeps_planes_) kept_.push_back(batch);
  return newest_ = batch;
}

}  // namespace spillway
