#include "sim/geometry/sample_survey.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

namespace spillway {
namespace {

constexpr int most_pixels_across = 400, most_profile_points = 1024, most_bars = 256;

// A core is seen end on, and a flat image from above.
int slice_normal(const Scan& scan) {
  const Axes axes = scan.grid().axes;
  for (int named = 0; named < 3; ++named) {
    if (scan.cells()[axes(named)] == 1) return axes(named);
  }
  return scan.outline().cylinder_axis().value_or(axes(2));
}

// The first or the second of the user's other axes.
int axis_in_slice(const Scan& scan, int normal, int which) {
  const Axes axes = scan.grid().axes;
  return axes(which < axes(normal) ? which : which + 1);
}

}  // namespace

SampleSurvey::SampleSurvey(const Scan& scan, const Segmentation& segmentation)
    : scan_(&scan),
      segmentation_(&segmentation),
      normal_(slice_normal(scan)),
      across_(axis_in_slice(scan, normal_, 0)),
      up_(axis_in_slice(scan, normal_, 1)),
      stride_(divide_up(std::max(scan.cells()[across_], scan.cells()[up_]), most_pixels_across)),
      width_(divide_up(scan.cells()[across_], stride_)),
      greys_(Index{width_} * divide_up(scan.cells()[up_], stride_)),
      marks_(greys_.size()) {
  for (int a = 0; a < 3; ++a) layers_[a].resize(Index{segmentation.phases()} * scan.cells()[a]);
}

void SampleSurvey::add(Cell start, int axis, std::span<const double> values,
                       std::span<const Label> labels) {
  const Extent n = scan_->cells();
  for (Index phase = 0; phase < segmentation_->phases(); ++phase) {
    Index* const along = &layers_[axis][phase * n[axis] + start[axis]];
    const auto label = static_cast<Label>(phase + 1);
    int count = 0;
#pragma omp simd reduction(+ : count)
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const int found = labels[i] == label ? 1 : 0;
      along[i] += found, count += found;
    }
    for (const int a : {(axis + 1) % 3, (axis + 2) % 3})
      layers_[a][phase * n[a] + start[a]] += count;
  }
  add_to_slice(start, axis, values, labels);
}

void SampleSurvey::add_to_slice(Cell start, int axis, std::span<const double> values,
                                std::span<const Label> labels) {
  const int middle = scan_->cells()[normal_] / 2, first = start[axis];
  PlaneRange shown{first, first + static_cast<int>(values.size())};
  if (axis == normal_) {
    shown = shown.within({middle, middle + 1});
  } else if (start[normal_] != middle) {
    return;
  }
  for (Cell at = start; at[axis] = shown.begin, !shown.empty(); ++shown.begin) {
    if (at[across_] % stride_ != 0 || at[up_] % stride_ != 0) continue;
    const Index pixel = Index{at[up_] / stride_} * width_ + at[across_] / stride_;
    greys_[pixel] = values[at[axis] - first];
    marks_[pixel] = static_cast<std::int16_t>(labels[at[axis] - first] + 1);
  }
}

void SampleSurvey::join_ranks(const MpiCommunicator& comm) {
  for (auto& counts : layers_) comm.add_up(counts);
  comm.merge(std::as_writable_bytes(std::span(greys_)));
  comm.merge(std::as_writable_bytes(std::span(marks_)));
}

Index SampleSurvey::cells_of(Label label) const {
  const Index layers = scan_->cells().z;
  const auto first = layers_[2].begin() + (label - 1) * layers;
  return std::reduce(first, first + layers);
}

Json SampleSurvey::profile(int axis) const {
  const int layers = scan_->cells()[axis], joined = divide_up(layers, most_profile_points);
  std::vector<double> positions;
  std::vector<std::vector<double>> shares(segmentation_->phases());
  for (int first = 0; first < layers; first += joined) {
    const int end = std::min(layers, first + joined);
    double cells = 0;
    for (int i = first; i < end; ++i) cells += scan_->outline().layer_cells(axis, i);
    if (cells == 0) continue;
    positions.push_back(scan_->grid().centre(axis, (first + end - 1) / 2.0));
    for (auto counts = layers_[axis].begin(); auto& share : shares) {
      share.push_back(std::reduce(counts + first, counts + end) / cells);
      counts += layers;
    }
  }
  return {{"positions", positions}, {"shares", shares}};
}

Json SampleSurvey::slice() const {
  const Grid& grid = scan_->grid();
  const bool is_whole = scan_->element().kind != 'f' && scan_->element().bytes < 8;
  Json greys = Json::array(), labels = Json::array();
  for (std::size_t i = 0; i < greys_.size(); ++i) {
    const Json grey = is_whole ? Json(static_cast<Index>(greys_[i])) : Json(greys_[i]);
    greys.push_back(marks_[i] == 0 ? Json() : grey);
    labels.push_back(marks_[i] == 0 ? Json() : Json(marks_[i] - 1));
  }
  const int middle = grid.cells[normal_] / 2;
  return {{"normal", std::string{grid.axes.name(normal_)}},
          {"position", grid.centre(normal_, middle)},
          {"first_centre", {grid.centre(across_, 0), grid.centre(up_, 0)}},
          {"spacing", stride_ * grid.spacing[0]},
          {"width", width_},
          {"values", greys},
          {"phases", labels}};
}

Index SampleSurvey::most_json_bytes() const {
  constexpr Index real_bytes = 25, whole_bytes = 8;
  Index points = segmentation_->histogram() ? most_bars : 0;
  for (int a = 0; a < 3; ++a)
    points +=
        Index{std::min(scan_->cells()[a], most_profile_points)} * (segmentation_->phases() + 1);
  const Index grey_bytes = scan_->element().bytes > 2 ? real_bytes : whole_bytes;
  return points * real_bytes + std::ssize(greys_) * (grey_bytes + whole_bytes);
}

Json SampleSurvey::json() const {
  Json all{{"length_unit", scan_->length_unit()}};
  for (int label = 1; label <= segmentation_->phases(); ++label)
    all["phases"].push_back(segmentation_->name(label));
  if (const auto& histogram = segmentation_->histogram()) {
    const Histogram::Bars bars = histogram->bars(most_bars);
    all["threshold"] = segmentation_->threshold().value();
    all["histogram"] = {
        {"low_edge", bars.low_edge}, {"width", bars.width}, {"counts", bars.counts}};
  }
  for (int a = 0; a < 3; ++a)
    all["profiles"][std::string{"xyz"[a]}] = profile(scan_->grid().axes(a));
  all["slice"] = slice();
  return all;
}

}  // namespace spillway
