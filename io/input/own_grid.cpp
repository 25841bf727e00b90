#include "io/input/own_grid.hpp"

#include "io/input/array_source.hpp"
#include "io/input/image.hpp"
#include "io/input/segy_survey.hpp"

namespace spillway {
namespace {

// `sizes` are slowest first. An array may leave out the axes along which the grid is one cell
// thick.
Extent fit_to_axes(const Setting& file, std::vector<Index> sizes, Extent cells) {
  std::vector<Index> long_sizes = sizes;
  std::erase(long_sizes, 1);
  std::vector<int> axes{2, 1, 0};
  std::erase_if(axes, [&](int axis) { return cells[axis] == 1; });
  if (long_sizes.size() == axes.size()) {
    sizes = long_sizes;
  } else if (sizes.size() == 3 && (sizes.front() > 1 || cells.z == 1)) {
    axes = {2, 1, 0};
  } else {
    throw file.error(
        "{} holds an array with {} axes of more than one sample, but the grid has {}. Save it as "
        "[z, y, x], with all its samples along z; a section that stands for every y has the shape "
        "(nz, 1, nx)",
        file.input_file().string(), long_sizes.size(), axes.size());
  }
  std::array<Index, 3> n{1, 1, 1};
  for (std::size_t i = 0; i < axes.size(); ++i) n.at(axes[i]) = sizes[i];
  if (const std::string problem = extent_problem(n); !problem.empty())
    throw file.error("{}: {}", file.input_file().string(), problem);
  return {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

Extent segy_shape(const Setting& table, Extent cells) {
  if (table["shape"]) return read_extent(table["shape"]);
  segy::Reader reader(table["file"].input_file());
  const segy::Survey survey(reader, table);
  Index x = reader.traces(), y = 1;
  if (survey.inlines.count > 1 && survey.crosslines.count > 1 &&
      Index{survey.inlines.count} * survey.crosslines.count == reader.traces()) {
    x = survey.crosslines.count, y = survey.inlines.count;
    if (table["fastest"].choice({"zxy", "zyx"}, 0) == 1) std::swap(x, y);
  } else if (cells.x == 1) {
    std::swap(x, y);
  } else if (cells.y > 1) {
    throw table["shape"].error(
        "is missing, and the inline and crossline numbers in {} do not give one. Give [x, y, z]; "
        "a line that stands for every y has [{}, 1, {}]",
        table["file"].input_file().string(), x, reader.samples());
  }
  if (const std::string problem = extent_problem({x, y, reader.samples()}); !problem.empty())
    throw table["file"].error("{}: {}", table["file"].input_file().string(), problem);
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(reader.samples())};
}

Extent stated_shape(const Setting& table, Extent cells, bool holds_vectors) {
  const std::filesystem::path file = table["file"].input_file();
  const ArrayFormat format = format_of_array(table);
  if (format == ArrayFormat::hdf5) {
    std::vector<Index> sizes = hdf5_array_sizes(table);
    if (holds_vectors && !sizes.empty()) sizes.pop_back();
    return fit_to_axes(table["file"], sizes, cells);
  }
  if (format == ArrayFormat::tiff) return open_tiff_image(file)->shape();
  if (format == ArrayFormat::segy) return segy_shape(table, cells);
  if (const auto layout = read_npy_layout(file))
    return fit_to_axes(table["file"], {layout->shape.z, layout->shape.y, layout->shape.x}, cells);
  return read_raw_shape(file, table);
}

}  // namespace

Grid read_own_grid(const Setting& table, const Grid& swept, bool holds_vectors,
                   bool shares_first_sample) {
  const Axes axes = swept.axes;
  const Grid grid = swept.in_users_axes();
  allow_array_keys(table);
  Grid own{stated_shape(table, grid.cells, holds_vectors),
           table["spacing"] ? axes(table["spacing"].lengths()) : grid.spacing, grid.origin};
  if (table["origin"] || shares_first_sample) {
    const Point first = table["origin"] ? axes(table["origin"].vector()) : grid.centre(0, 0, 0);
    for (int axis = 0; axis < 3; ++axis) own.origin[axis] = first[axis] - own.spacing[axis] / 2;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double low = grid.centre(axis, 0), high = grid.centre(axis, grid.cells[axis] - 1);
    const double slack = 1e-6 * own.spacing[axis];
    if (own.cells[axis] == 1 ||
        (low >= own.origin[axis] - slack && high <= own.far_face(axis) + slack))
      continue;
    throw table.error(
        "the {} samples of {} along {} run from {:.9g} to {:.9g}, but the grid needs {:.9g} to "
        "{:.9g}. Check the file's spacing and origin, or make the grid smaller",
        own.cells[axis], table["file"].input_file().string(), "xyz"[axis], own.centre(axis, 0),
        own.centre(axis, own.cells[axis] - 1), low, high);
  }
  return {axes(own.cells), axes(own.spacing), axes(own.origin), axes};
}

}  // namespace spillway
