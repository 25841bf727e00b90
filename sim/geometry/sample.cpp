#include "sim/geometry/sample.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "io/output/output_folder.hpp"
#include "sim/geometry/connectivity.hpp"
#include "sim/geometry/round_core.hpp"

namespace spillway {
namespace {

double read_tolerance(const Setting& setting) {
  // Below this, FP32 rounding hides the remaining change.
  constexpr double least = 1e-6;
  const double tolerance = setting.positive(1e-3);
  if (tolerance < least || tolerance >= 1)
    throw setting.error("is a relative error; keep it from {} to below 1", least);
  return tolerance;
}

Scan open_scan(const Setting& table, const SampleRequest& request, Lengths lengths) {
  Scan scan(table, request.axis, lengths);
  if (!scan.outline().cylinder_axis()) return scan;
  if (request.all_axes) {
    throw table["sample"].error(
        "a core can be measured only along its own axis; set {} to that, or crop a box from within "
        "the core",
        table["axis"].key());
  }
  if (request.periodic) {
    throw table["sample"].error("a cylinder is sealed, and cannot repeat; remove {}",
                                table["periodic"].key());
  }
  return scan;
}

std::string crop_text(const Box& voxels) {
  return fmt::format("crop = [[{}], [{}]]", fmt::join(voxels.low, ", "),
                     fmt::join(voxels.high, ", "));
}

}  // namespace

SampleRequest::SampleRequest(const Setting& table, WordList own_keys) : axes(table.axes()) {
  for (const Setting grid = table.root()["grid"]; const std::string& key : grid.keys()) {
    if (key != "sweep_axis") throw grid[key].error("[{}] sets this itself; remove it", table.key());
  }
  own_keys.insert(own_keys.begin(),
                  {"image", "shape", "fastest", "dtype", "byte_order", "crop", "pore", "voxel_size",
                   "sample", "axis", "tolerance", "periodic"});
  const int choice = table.allow(own_keys)["axis"].choice({"x", "y", "z", "all"}, 2);
  all_axes = choice == 3;
  axis = axes(choice % 3);
  tolerance = read_tolerance(table["tolerance"]);
  periodic = table["periodic"].flag(false);
}

std::string SampleRequest::axes_text() const {
  return all_axes ? "x, y and z in turn" : std::string{axis_name()};
}

bool SampleRequest::is_met_by(const Json& results) const {
  const auto is_met = [&](const Json& run) {
    return run.at("estimated_error").get<double>() <= tolerance;
  };
  if (!all_axes) return is_met(results);
  return is_met(results.at("x")) && is_met(results.at("y")) && is_met(results.at("z"));
}

Sample::Sample(const Setting& table, const SampleRequest& request, Lengths lengths,
               const Segment& segment)
    : request_(request),
      table_name_(table.key()),
      scan_(open_scan(table, request, lengths)),
      segmentation_(segment(scan_)),
      survey_(scan_, segmentation_),
      volume_(scan_.outline().volume()) {}

Sample::Fullest Sample::fullest_plane(Index enough) const {
  std::vector<std::array<Index, 2>> planes(scan_.cells().z);
  std::vector<Label> open;
  scan_.read_sample([&](Cell at, int axis, std::span<const double> values) {
    segmentation_.label(values, open);
    segmentation_.require_labelled(scan_, at, axis, values, open);
    segmentation_.mark_open(open);
    const int colour = (at[0] + at[1]) % 2;
    if (axis == 2) {
      for (const Label is_open : open) planes[at[2]++][colour] += is_open;
      return true;
    }
    int all = 0, odd = 0;
#pragma omp simd reduction(+ : all, odd)
    for (int i = 0; i < static_cast<int>(open.size()); ++i) all += open[i], odd += open[i] & i;
    auto& counts = planes[at[2]];
    counts[colour] += all - odd, counts[1 - colour] += odd;
    return counts[0] + counts[1] <= enough;
  });
  Fullest most;
  for (const auto& [even, odd] : planes)
    most = {std::max(most.cells, even + odd), std::max({most.of_one_colour, even, odd})};
  return most;
}

Facts Sample::facts() const {
  Facts lines{{"image", scan_.file().string()}};
  if (const auto axis = scan_.outline().cylinder_axis()) {
    lines.push_back({"sample", fmt::format("a cylinder along {}, of {} cells",
                                           request_.axes.name(*axis), format_count(volume_))});
  }
  if (const auto threshold = segmentation_.threshold())
    lines.push_back({"threshold", fmt::format("{:.6g}, by Otsu's method", *threshold)});
  return lines;
}

// The open cells are held as bits, and the search for connected ones takes up to three bits more.
Overhead Sample::overhead() const {
  const Index area = scan_.cells().area();
  return {.host_bytes_per_plane = area / 2 + (segmentation_.has_phases() ? area : 0),
          .file_bytes = survey_.most_json_bytes(),
          .runs = request().all_axes ? 3 : 1};
}

Facts Sample::prepare(const Domain& domain) {
  const MpiCommunicator& comm = domain.comm();
  const Index area = scan_.cells().area();
  Index not_finite = 0;
  comm.agree([&] {
    open_ = BitPlanes(scan_.cells(), domain.stored());
    survey_ = {scan_, segmentation_};
    if (segmentation_.has_phases()) labels_.resize(domain.stored().size() * area);
    not_finite = read(domain.owned());
  });
  survey_.join_ranks(comm);
  Facts facts = core_warnings(domain);
  if (not_finite = comm.sum(not_finite); not_finite > 0) {
    facts.push_back(Fact::warning(fmt::format(
        "{}: {} voxels are NaN or infinite, and count as solid. Give each the value of a pore or "
        "of a grain, or crop them away",
        scan_.file().string(), format_count(not_finite))));
  }
  seal_outside(domain.owned());
  keep_connected_pores(open_, domain, request_.axis, request_.periodic);
  connected_count_ = comm.sum(open_.count(domain.owned()));
  if (!segmentation_.has_phases()) {
    facts.push_back({"porosity", fmt::format("{:.6f}, of which {:.6f} is connected", share_of(1),
                                             connected_share())});
    return facts;
  }
  domain.fill_ghosts({reinterpret_cast<std::byte*>(labels_.data()), area,
                      std::max(domain.stored().size(), 1), domain.stored().begin});
  WordList shares;
  for (int phase = 1; phase <= segmentation_.phases(); ++phase)
    shares.push_back(fmt::format("{:.6f} with {}", share_of(phase), segmentation_.name(phase)));
  facts.push_back({"phases", fmt::format("{}", fmt::join(shares, ", "))});
  return facts;
}

// What lies outside a cylinder is kept at first, so that the core can be recognised.
Index Sample::read(PlaneRange planes) {
  const bool has_floats = scan_.element().kind == 'f';
  Index not_finite = 0;
  std::vector<Label> labels;
  scan_.read(planes, [&](const Cell at, int axis, std::span<const double> values) {
    segmentation_.label(values, labels);
    Cell start = at;
    if (const auto inside = scan_.outline().clip(start, axis, values); !inside.empty()) {
      survey_.add(start, axis, inside,
                  std::span(labels).subspan(start[axis] - at[axis], inside.size()));
      if (has_floats)
        not_finite += std::ranges::count_if(inside, [](double v) { return !std::isfinite(v); });
    }
    keep(at, axis, labels);
    return true;
  });
  return not_finite;
}

void Sample::keep(Cell start, int axis, std::span<Label> labels) {
  const Extent n = scan_.cells();
  if (segmentation_.has_phases()) {
    const Index stride = std::array<Index, 3>{1, n.x, n.area()}[axis];
    Index i = (start[2] - open_.planes().begin) * n.area() + Index{start[1]} * n.x + start[0];
    for (const Label label : labels) labels_[std::exchange(i, i + stride)] = label;
  }
  segmentation_.mark_open(labels);
  if (axis != 0) {
    for (const Label is_open : labels) {
      if (is_open != 0) open_.set(start[0], start[1], start[2]);
      ++start[axis];
    }
    return;
  }
  const std::span<BitPlanes::Word> row = open_.row(start[1], start[2]);
  constexpr std::size_t bits = BitPlanes::word_bits;
  for (std::size_t x = start[0], i = 0; i < labels.size();) {
    BitPlanes::Word word = 0;
    const std::size_t place = x / bits, end = std::min(labels.size(), i + bits - x % bits);
    for (; i < end; ++i, ++x) word |= BitPlanes::Word{labels[i]} << x % bits;
    row[place] |= word;
  }
}

void Sample::seal_outside(PlaneRange planes) {
  if (!scan_.outline().cylinder_axis()) return;
  const Extent n = scan_.cells();
#pragma omp parallel for collapse(2)
  for (int z = planes.begin; z < planes.end; ++z) {
    for (int y = 0; y < n.y; ++y) {
      const PlaneRange inside = scan_.outline().chord({0, y, z}, 0);
      for (int x = 0; x < inside.begin; ++x) open_.clear(x, y, z);
      for (int x = inside.end; x < n.x; ++x) open_.clear(x, y, z);
    }
  }
}

// Collective.
Facts Sample::core_warnings(const Domain& domain) const {
  const auto core = find_round_core(open_, domain);
  if (!core) return {};
  const std::string file = scan_.file().string();
  const char axis = request_.axes.name(core->axis);
  const auto cylinder = scan_.outline().cylinder_axis();
  if (!cylinder) {
    return {Fact::warning(fmt::format(
        "{}: this looks like a round core along {}, and the empty corners outside it, {:.0f} % of "
        "the image, count as pore. The results are then not the rock's. Set {}.{}, or measure "
        "along {} with sample = \"cylinder\"",
        file, axis, 100 * core->outside, table_name_, crop_text(scan_.voxels_of(core->inside)),
        axis))};
  }
  if (*cylinder != core->axis) {
    return {Fact::warning(fmt::format(
        "{}: this looks like a round core along {}, but the cylinder lies along {}, so empty space "
        "counts as pore. Set {}.axis = \"{}\"",
        file, axis, request_.axis_name(), table_name_, axis))};
  }
  // The fit is good to about half of one of its spots.
  const Extent n = scan_.cells();
  if (core->gap < std::max(0.6, 0.005 * n[(core->axis + 1) % 3])) return {};
  return {Fact::warning(fmt::format(
      "{}: the cylinder reaches about {:.1f} cells beyond the core, and the empty space there "
      "counts as pore and short-circuits the rock. Set {}.{}",
      file, core->gap, table_name_, crop_text(scan_.voxels_of(core->around))))};
}

std::optional<std::string> Sample::blockage() const {
  if (connected_count_ != 0) return {};
  return fmt::format("no path of {} crosses the sample along {}",
                     segmentation_.has_phases() ? "conducting voxels" : "pores",
                     request_.axis_name());
}

void Sample::report(Json& results) const {
  if (segmentation_.has_phases()) {
    for (int phase = 1; phase <= segmentation_.phases(); ++phase)
      results["volume_fractions"].push_back(share_of(phase));
    return;
  }
  results["porosity"] = share_of(1);
  results["connected_porosity"] = connected_share();
  if (const auto threshold = segmentation_.threshold()) results["threshold"] = *threshold;
}

void Sample::write_files(const std::filesystem::path& folder) const {
  replace_file(OutputNames{folder}.sample(), survey_.json().dump() + "\n");
}

}  // namespace spillway
