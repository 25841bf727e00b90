#include "io/input/segy_placement.hpp"

#include <algorithm>
#include <numeric>

#include "io/input/voxel_size.hpp"

namespace spillway::segy {
namespace {

enum class TraceOrder : std::uint8_t { coordinates, numbers, file };

constexpr double metres_per_foot = 0.3048;

// Whether a frame is turned well away from the map's axes, and is no mirror image of them.
bool is_turned(const SurveyFrame& frame) {
  constexpr double tangent_of_10_degrees = 0.176;
  const double x = std::abs(frame.along_x.x), y = std::abs(frame.along_x.y);
  return std::min(x, y) > tangent_of_10_degrees * std::max(x, y) &&
         frame.along_x.cross(frame.along_y) > 0;
}

class Placement {
 public:
  Placement(Reader& reader, const Setting& table, const Grid& grid)
      : reader_(&reader),
        table_(table),
        name_(table["file"].input_file()),
        grid_(grid),
        cells_(grid.cells),
        cells_key_(table["spacing"] || table["origin"] ? table["shape"].key() : "grid.cells"),
        spacing_key_(table["spacing"] ? table["spacing"].key() : "grid.spacing"),
        inlines_along_x_(table["fastest"].choice({"zxy", "zyx"}, 0) == 1),
        survey_(reader, table) {
    if (const Setting order = table["trace_order"])
      order_ = order.choice_of({"coordinates", "numbers", "file"}, order_);
    if (order_ != TraceOrder::coordinates) survey_.coordinates.clear();
  }

  [[nodiscard]] Columns columns() const {
    if (reader_->traces() != cells_.area() || reader_->samples() != cells_.z) throw wrong_shape();
    check_sample_interval();
    if (order_ == TraceOrder::file) return in_file_order();
    return cells_.x == 1 || cells_.y == 1 ? line() : volume();
  }

 private:
  [[nodiscard]] Columns in_file_order() const {
    Columns columns(reader_->traces());
    std::iota(columns.begin(), columns.end(), 0);
    if (!inlines_along_x_) return columns;
    for (int& column : columns) column = column % cells_.y * cells_.x + column / cells_.y;
    return columns;
  }

  [[nodiscard]] Columns line() const {
    for (const Coordinates& traces : survey_.coordinates) {
      SurveyLine placed = place_on_line(traces);
      if (!placed.problem.empty()) continue;
      check_step(traces, cells_.x == 1 ? 1 : 0, placed.step);
      return std::move(placed.columns);
    }
    if (!survey_.coordinates.empty())
      throw uneven(place_on_line(survey_.coordinates.front()).problem);
    for (const Ranks* ranks : {&survey_.crosslines, &survey_.inlines, &survey_.cdp_numbers}) {
      if (ranks->count != reader_->traces()) continue;
      refuse_gap(*ranks);
      return ranks->of_trace;
    }
    return in_file_order();
  }

  [[nodiscard]] Columns volume() const {
    const std::optional<Columns> listed = has_numbers() ? by_numbers() : in_file_order();
    bool has_area = false;
    for (const Coordinates& traces : survey_.coordinates) {
      const std::optional<SurveyFrame> frame = map_frame(traces);
      if (!frame) continue;
      has_area = true;
      if (auto placed = by_coordinates(traces, *frame, listed)) return std::move(*placed);
    }
    if (has_area)
      throw uneven("there are gaps, or two traces in one place, or lines of another length");
    if (listed) {
      if (has_numbers()) refuse_gap(survey_.inlines), refuse_gap(survey_.crosslines);
      return *listed;
    }
    if (numbers_fill_a_volume() && survey_.crosslines.count != cells_[inlines_along_x_ ? 1 : 0])
      throw wrong_shape();
    throw table_["file"].error(
        "the inline and crossline numbers in {} do not give each column of the grid one trace; if "
        "they are elsewhere in the trace headers, set inline_byte and crossline_byte",
        name_);
  }

  // `listed` is what the line numbers give, or else the order of the file.
  [[nodiscard]] std::optional<Columns> by_coordinates(const Coordinates& traces,
                                                      const SurveyFrame& frame,
                                                      const std::optional<Columns>& listed) const {
    std::optional<Columns> placed = place_in_frame(traces, frame, cells_);
    const SurveyFrame own = listed ? frame_of(traces, *listed, cells_) : SurveyFrame{};
    if (listed && place_in_frame(traces, own, cells_) == listed) {
      // A survey at an angle to the map has no better axes than its own.
      const bool is_chosen = is_turned(own) || (table_["fastest"] && !own.along_x.is_mainly_x());
      if (!is_chosen && !placed) {
        table_["file"].warn(
            "by the {} coordinates in {}, the grid's x runs along the map's y. Swap x and y in "
            "{}, or confirm it with trace_order = \"numbers\"",
            traces.name, name_, cells_key_);
      }
      if (is_chosen || !placed) {
        check_steps(traces, own);
        return listed;
      }
    }
    if (!placed && place_in_frame(traces, frame, {cells_.y, cells_.x, cells_.z})) {
      throw table_["file"].error(
          "by their {} coordinates, the traces of {} lie {} along x by {} along y; set {} "
          "to [{}, {}, {}]",
          traces.name, name_, cells_.y, cells_.x, cells_key_, cells_.y, cells_.x, cells_.z);
    }
    if (!placed) return {};
    if (has_numbers() && listed && placed != listed) {
      table_["file"].warn(
          "the inline and crossline numbers in {} do not rise with its {} coordinates. The traces "
          "are placed by the coordinates; trace_order = \"numbers\" would follow the numbers",
          name_, traces.name);
    }
    check_steps(traces, frame);
    return placed;
  }

  [[nodiscard]] bool has_numbers() const {
    return survey_.inlines.count > 1 && survey_.crosslines.count > 1;
  }
  [[nodiscard]] bool numbers_fill_a_volume() const {
    return has_numbers() &&
           Index{survey_.inlines.count} * survey_.crosslines.count == reader_->traces();
  }

  [[nodiscard]] std::optional<Columns> by_numbers() const {
    const Ranks& x = inlines_along_x_ ? survey_.inlines : survey_.crosslines;
    const Ranks& y = inlines_along_x_ ? survey_.crosslines : survey_.inlines;
    if (x.count != cells_.x || y.count != cells_.y) return {};
    Columns columns;
    std::vector<bool> taken(cells_.area());
    for (Index trace = 0; trace < reader_->traces(); ++trace) {
      columns.push_back(y.of_trace[trace] * cells_.x + x.of_trace[trace]);
      if (taken[columns.back()]) return {};
      taken[columns.back()] = true;
    }
    return columns;
  }

  void refuse_gap(const Ranks& ranks) const {
    if (!ranks.gap_after || order_ == TraceOrder::numbers) return;
    throw table_["file"].error(
        "the inline, crossline or CDP numbers in {} have a gap after {}. Fill in the missing "
        "traces, or set trace_order = \"numbers\" to close the gap",
        name_, *ranks.gap_after);
  }

  // A deck may be in the file's own unit, in metres or in kilometres.
  [[nodiscard]] bool is_spacing(double stated, double rounding, int axis) const {
    const double unit = reader_->is_in_feet() ? metres_per_foot : 1, spacing = grid_.spacing[axis];
    return std::ranges::any_of(std::array{1.0, unit, unit / 1000}, [&](double scale) {
      return is_same_length(stated * scale, spacing) ||
             std::abs(stated - spacing / scale) < rounding;
    });
  }

  // Coordinates that rise by exactly 1 only count the traces.
  void check_step(const Coordinates& traces, int axis, double step) const {
    const double rounding = traces.resolution / (cells_[axis] - 1);
    if (survey_.has_angles || step == 1 || is_spacing(step, rounding, axis)) return;
    table_["file"].warn(
        "by their {} coordinates, the traces of {} are {:.6g}{} apart along {}, but {} is "
        "{:.6g}, so the model is stretched. Correct {}",
        traces.name, name_, step, reader_->is_in_feet() ? " feet" : "", "xy"[axis], spacing_key_,
        grid_.spacing[axis], spacing_key_);
  }

  void check_steps(const Coordinates& traces, const SurveyFrame& frame) const {
    check_step(traces, 0, frame.along_x.length() / (cells_.x - 1));
    check_step(traces, 1, frame.along_y.length() / (cells_.y - 1));
  }

  // Depth models give the interval in whole units or in thousandths, which may overflow its 16
  // bits. A file without coordinates often has just its writer's default of 1, 2 or 4 ms.
  void check_sample_interval() const {
    const Index interval = reader_->sample_interval();
    const bool is_default = survey_.coordinates.empty() &&
                            4000 % std::max<Index>(interval, 1) == 0 && interval % 1000 == 0;
    const auto stated = static_cast<double>(interval);
    if (interval <= 1 || is_default || cells_.z == 1 || is_spacing(stated, 1, 2) ||
        is_spacing(stated / 1000, 1e-3, 2) || std::fmod(grid_.spacing[2] * 1000, 65536) == stated) {
      return;
    }
    table_["file"].warn(
        "the sample interval in {} is {}, which means a depth step of {} or {:.6g}, but "
        "{} is {:.6g} along z. Check the spacing, and that the model is in depth",
        name_, interval, interval, stated / 1000, spacing_key_, grid_.spacing[2]);
  }

  [[nodiscard]] Error uneven(const std::string& problem) const {
    return table_["file"].error(
        "by their {} coordinates, the traces of {} do not fill the grid evenly: {}. Resample the "
        "model, or set trace_order = \"numbers\" or \"file\" if the coordinates are wrong",
        survey_.coordinates.front().name, name_, problem);
  }

  [[nodiscard]] Error wrong_shape() const {
    Index x = numbers_fill_a_volume() ? survey_.crosslines.count : reader_->traces();
    Index y = reader_->traces() / x;
    if (inlines_along_x_) std::swap(x, y);
    return table_["file"].error(
        "{} has {} traces of {} samples, on {} inline(s) and {} crossline(s), but {} is "
        "[{}, {}, {}]; set that to [{}, {}, {}]",
        name_, reader_->traces(), reader_->samples(), survey_.inlines.count,
        survey_.crosslines.count, cells_key_, cells_.x, cells_.y, cells_.z, x, y,
        reader_->samples());
  }

  const Reader* reader_;
  Setting table_;
  std::string name_;
  Grid grid_;
  Extent cells_;
  std::string cells_key_, spacing_key_;  // Those that set the grid.
  bool inlines_along_x_;
  Survey survey_;
  TraceOrder order_ = TraceOrder::coordinates;
};

}  // namespace

Columns place_traces(Reader& reader, const Setting& table, const Grid& grid) {
  return Placement(reader, table, grid).columns();
}

}  // namespace spillway::segy
