#include "io/output/segy_gather.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/base/file.hpp"
#include "io/base/version.hpp"
#include "io/input/segy.hpp"

namespace spillway::segy {
namespace {

void put(char* header, Word word, Index value) {
  for (int i = 0; i < word.bytes; ++i) {
    header[word.first_byte - 1 + i] = static_cast<char>(value >> 8 * (word.bytes - 1 - i));
  }
}

Index microseconds(double seconds) {
  return std::llround(std::clamp(seconds * 1e6, 1.0, 1.0 * max_count));
}

// Every coordinate is a shot's term plus a receiver's. So all are whole numbers if those of the
// first shot and those of the first receiver are.
std::vector<double> map_lengths(const Acquisition& survey) {
  std::vector<double> lengths;
  for (const int axis : {0, 1}) {
    const auto add = [&](const Point& shot, const Point& receiver) {
      const double from = shot[axis], to = receiver[axis] + (survey.is_relative ? from : 0);
      lengths.insert(lengths.end(), {from, to, (from + to) / 2});
    };
    for (const Point& shot : survey.shots) add(shot, survey.receivers.front());
    for (const Point& receiver : survey.receivers) add(survey.shots.front(), receiver);
    const auto size = [&](const Point& point) { return std::abs(point[axis]); };
    if (survey.is_relative) {
      lengths.push_back(std::ceil(size(std::ranges::max(survey.shots, {}, size)) +
                                  size(std::ranges::max(survey.receivers, {}, size))));
    }
  }
  return lengths;
}

std::vector<double> depths(const Acquisition& survey) {
  std::vector<double> lengths;
  for (const auto& points : {survey.shots, survey.receivers}) {
    for (const Point& point : points) lengths.push_back(point[2]);
  }
  return lengths;
}

}  // namespace

bool holds_interval(double seconds) {
  return std::abs(static_cast<double>(microseconds(seconds)) / (seconds * 1e6) - 1) < 1e-9;
}

Index trace_bytes(Index samples) { return trace_header_bytes + samples * Index{sizeof(float)}; }

Index gather_bytes(Index traces, Index samples) {
  return file_header_bytes + traces * trace_bytes(samples);
}

Scale::Scale(const std::vector<double>& lengths) {
  constexpr int most_digits = 4;
  const auto all = [&](int digits, const auto& test) {
    const double factor = std::pow(10.0, digits);
    return std::ranges::all_of(lengths, [&](double length) { return test(length * factor); });
  };
  const auto fits = [](double stored) { return std::abs(stored) < 2147483647.0; };
  const auto is_whole = [](double stored) { return std::abs(stored - std::round(stored)) < 1e-6; };
  while (digits_ > -most_digits && !all(digits_, fits)) --digits_;
  while (digits_ < most_digits && !all(digits_, is_whole) && all(digits_ + 1, fits)) ++digits_;
}

Index Scale::scalar() const {
  return (digits_ > 0 ? -1 : 1) * std::llround(std::pow(10.0, std::abs(digits_)));
}

Index Scale::operator()(double length) const {
  return std::llround(length * std::pow(10.0, digits_));
}

GatherFormat::GatherFormat(const Acquisition& acquisition)
    : receivers_(std::ssize(acquisition.receivers)),
      interval_(acquisition.interval),
      model_(acquisition.model),
      description_(acquisition.description),
      across_(map_lengths(acquisition)),
      down_(depths(acquisition)) {}

std::string GatherFormat::file_header(Index samples) const {
  const bool is_usual = holds_interval(interval_);
  WordList lines{fmt::format("Synthetic shot records of pressure, by spillway {}", program_version),
                 fmt::format("{} traces a shot, of {} samples, {:.9g} s apart, from time 0",
                             receivers_, samples, interval_),
                 "Units: metres, seconds and pascals. Z is depth", ""};
  lines.insert(lines.end(), description_.begin(), description_.end());
  lines.insert(lines.end(),
               {"", "Shot: bytes 9, 17. Channel: byte 13. Offset: byte 37",
                "Source x, y: bytes 73, 77. Receiver x, y: bytes 81, 85. Scalar: byte 71",
                "Source depth: byte 49. Receiver elevation (-z): byte 41. Scalar: byte 69",
                "CDP x, y: bytes 181, 185. CDP number: byte 21, from 1, along x first",
                fmt::format("CDP bins: {:.6g} by {:.6g}, {} to a row, from the first sample",
                            model_.spacing[0] / 2, model_.spacing[1] / 2, 2 * model_.cells.x - 1)});
  lines.resize(38);
  lines.insert(lines.end(), {is_usual ? "SEG Y REV1" : "SEG-Y_REV2.0", "END TEXTUAL HEADER"});
  std::string header;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    header += to_ebcdic(fmt::format("C{:2} {:76.76}", i + 1, lines[i]));
  }
  header.resize(file_header_bytes);
  constexpr int ieee_float = 5, as_recorded = 1, metres = 1;
  put(header.data(), file_word::ensemble_traces, receivers_ <= max_count ? receivers_ : 0);
  for (const Word word : {file_word::interval, file_word::recorded_interval})
    put(header.data(), word, microseconds(interval_));
  for (const Word word : {file_word::samples, file_word::recorded_samples})
    put(header.data(), word, samples);
  put(header.data(), file_word::format, ieee_float);
  put(header.data(), file_word::sorting, as_recorded);
  put(header.data(), file_word::length_unit, metres);
  put(header.data(), file_word::revision, is_usual ? 1 : 2);
  put(header.data(), file_word::fixed_length, 1);
  if (!is_usual) {
    put(header.data(), file_word::exact_interval, std::bit_cast<Index>(interval_ * 1e6));
    put(header.data(), file_word::byte_order, 0x01020304);
  }
  return header;
}

Index GatherFormat::cdp_number(const Point& midpoint) const {
  const auto bin = [&](int axis) {
    const double at = 2 * (midpoint[axis] - model_.centre(axis, 0)) / model_.spacing[axis];
    // A midpoint on the border of two bins goes to the same one, however it was rounded.
    return static_cast<Index>(std::clamp(at + 0.5 + 1e-6, 0.0, 2.0 * model_.cells[axis] - 2));
  };
  return 1 + bin(0) + bin(1) * (2 * model_.cells.x - 1);
}

void GatherFormat::put_trace_header(char* header, const Gather& gather, Index trace) const {
  using namespace trace_word;
  const Point &from = gather.source, &to = gather.receivers[trace];
  const Point midpoint{(from[0] + to[0]) / 2, (from[1] + to[1]) / 2};
  for (const Word word : {number_in_line, number_in_file})
    put(header, word, gather.shot * receivers_ + trace + 1);
  for (const Word word : {record, source_point}) put(header, word, gather.shot + 1);
  put(header, channel, trace + 1);
  // Seismic data, from production, with coordinates that are lengths, in pascals.
  for (const Word word : {kind, use, coordinate_unit, value_unit}) put(header, word, 1);
  const double distance = std::hypot(to[0] - from[0], to[1] - from[1]);
  put(header, offset, std::llround(to[0] < from[0] ? -distance : distance));
  put(header, receiver_elevation, down_(-to[2]));
  put(header, source_depth, down_(from[2]));
  put(header, elevation_scalar, down_.scalar());
  put(header, coordinate_scalar, across_.scalar());
  put(header, source_x, across_(from[0]));
  put(header, source_y, across_(from[1]));
  put(header, receiver_x, across_(to[0]));
  put(header, receiver_y, across_(to[1]));
  put(header, cdp_x, across_(midpoint[0]));
  put(header, cdp_y, across_(midpoint[1]));
  put(header, trace_word::cdp_number, cdp_number(midpoint));
  put(header, samples, std::ssize(gather.samples));
  put(header, interval, microseconds(interval_));
}

std::string GatherFormat::traces(const Gather& gather, Index first, Index count) const {
  constexpr Index traces_at_once = 16;  // Their samples fill a cache line.
  const Index samples = std::ssize(gather.samples), bytes = trace_bytes(samples);
  std::string block(count * bytes, '\0');
#pragma omp parallel for if (count * samples > 65536)
  for (Index begin = 0; begin < count; begin += traces_at_once) {
    const Index end = std::min(begin + traces_at_once, count);
    for (Index i = begin; i < end; ++i) put_trace_header(&block[i * bytes], gather, first + i);
    for (Index sample = 0; sample < samples; ++sample) {
      for (Index i = begin; i < end; ++i) {
        put(&block[i * bytes + trace_bytes(sample)], {1, sizeof(float)},
            std::bit_cast<std::uint32_t>(gather.samples[sample][first + i]));
      }
    }
  }
  return block;
}

void GatherFormat::write(const std::filesystem::path& file, const Gather& gather) const {
  constexpr Index traces_at_once = 256;
  require_space(file, gather_bytes(receivers_, std::ssize(gather.samples)));
  const File out(temporary_name(file), O_WRONLY | O_CREAT | O_TRUNC);
  out.write(file_header(std::ssize(gather.samples)));
  for (Index first = 0; first < receivers_; first += traces_at_once)
    out.write(traces(gather, first, std::min(traces_at_once, receivers_ - first)));
  out.sync();
  publish(file);
}

}  // namespace spillway::segy
