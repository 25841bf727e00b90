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

// Lengths are stored as integers, times a power of ten.
class Scale {
 public:
  // The first power that stores all of them exactly, or else the finest at which they fit.
  explicit Scale(const std::vector<double>& lengths) {
    const auto all = [&](int digits, const auto& test) {
      const double factor = std::pow(10.0, digits);
      return std::ranges::all_of(lengths, [&](double length) { return test(length * factor); });
    };
    const auto fits = [](double stored) { return std::abs(stored) < 2147483647.0; };
    const auto is_whole = [](double stored) {
      return std::abs(stored - std::round(stored)) < 1e-6;
    };
    while (digits_ > -most_digits && !all(digits_, fits)) --digits_;
    while (digits_ < most_digits && !all(digits_, is_whole) && all(digits_ + 1, fits)) ++digits_;
  }

  // A negative scalar divides.
  [[nodiscard]] Index scalar() const {
    return (digits_ > 0 ? -1 : 1) * std::llround(std::pow(10.0, std::abs(digits_)));
  }
  Index operator()(double length) const { return std::llround(length * std::pow(10.0, digits_)); }

 private:
  static constexpr int most_digits = 4;
  int digits_ = 0;
};

Scale scale_for(const Gather& gather, std::initializer_list<int> axes) {
  std::vector<double> lengths;
  for (const int axis : axes) {
    lengths.push_back(gather.source.at(axis));
    for (const Point& receiver : gather.receivers) lengths.push_back(receiver.at(axis));
  }
  return Scale(lengths);
}

std::string file_header(const Gather& gather) {
  const bool is_usual = holds_interval(gather.interval);
  std::array<std::string, 40> lines{
      fmt::format("Synthetic shot record of pressure, by spillway {}", program_version),
      fmt::format("{} traces of {} samples, {:.9g} s apart, from time 0", gather.receivers.size(),
                  gather.samples.size(), gather.interval),
      "Source x, y: bytes 73, 77. Receiver x, y: bytes 81, 85. Scalar: byte 71",
      "Source depth: byte 49. Receiver elevation (-z): byte 41. Scalar: byte 69"};
  lines[38] = is_usual ? "SEG Y REV1" : "SEG-Y_REV2.0";
  lines[39] = "END TEXTUAL HEADER";
  std::string header;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    header += to_ebcdic(fmt::format("C{:2} {:76.76}", i + 1, lines.at(i)));
  }
  header.resize(file_header_bytes);
  constexpr int ieee_float = 5, as_recorded = 1, metres = 1;
  const Index traces = std::ssize(gather.receivers);
  put(header.data(), file_word::ensemble_traces, traces <= max_count ? traces : 0);
  put(header.data(), file_word::interval, microseconds(gather.interval));
  put(header.data(), file_word::samples, std::ssize(gather.samples));
  put(header.data(), file_word::format, ieee_float);
  put(header.data(), file_word::sorting, as_recorded);
  put(header.data(), file_word::length_unit, metres);
  put(header.data(), file_word::revision, is_usual ? 1 : 2);
  put(header.data(), file_word::fixed_length, 1);
  if (!is_usual) {
    put(header.data(), file_word::exact_interval, std::bit_cast<Index>(gather.interval * 1e6));
    put(header.data(), file_word::byte_order, 0x01020304);
  }
  return header;
}

void put_trace_header(char* header, const Gather& gather, Index trace, const Scale& across,
                      const Scale& down) {
  using namespace trace_word;
  const Point &from = gather.source, &to = gather.receivers[trace];
  for (const Word word : {number_in_line, number_in_file, channel}) put(header, word, trace + 1);
  for (const Word word : {record, kind, coordinate_unit}) put(header, word, 1);
  const double distance = std::hypot(to[0] - from[0], to[1] - from[1]);
  put(header, offset, std::llround(to[0] < from[0] ? -distance : distance));
  put(header, receiver_elevation, down(-to[2]));
  put(header, source_depth, down(from[2]));
  put(header, elevation_scalar, down.scalar());
  put(header, coordinate_scalar, across.scalar());
  put(header, source_x, across(from[0]));
  put(header, source_y, across(from[1]));
  put(header, receiver_x, across(to[0]));
  put(header, receiver_y, across(to[1]));
  put(header, samples, std::ssize(gather.samples));
  put(header, interval, microseconds(gather.interval));
}

}  // namespace

bool holds_interval(double seconds) {
  return std::abs(static_cast<double>(microseconds(seconds)) / (seconds * 1e6) - 1) < 1e-9;
}

Index gather_bytes(Index traces, Index samples) {
  return file_header_bytes + traces * (trace_header_bytes + samples * Index{sizeof(float)});
}

void write_gather(const std::filesystem::path& file, const Gather& gather) {
  constexpr Index traces_at_once = 64;
  const Index traces = std::ssize(gather.receivers), samples = std::ssize(gather.samples);
  const Index trace_bytes = trace_header_bytes + samples * Index{sizeof(float)};
  require_space(file, gather_bytes(traces, samples));
  const Scale across = scale_for(gather, {0, 1}), down = scale_for(gather, {2});
  const File out(temporary_name(file), O_WRONLY | O_CREAT | O_TRUNC);
  out.write(file_header(gather));
  for (Index first = 0; first < traces; first += traces_at_once) {
    const Index count = std::min(traces_at_once, traces - first);
    std::string block(count * trace_bytes, '\0');
    for (Index i = 0; i < count; ++i) {
      put_trace_header(&block[i * trace_bytes], gather, first + i, across, down);
    }
    for (Index sample = 0; sample < samples; ++sample) {
      for (Index i = 0; i < count; ++i) {
        put(&block[i * trace_bytes + trace_header_bytes + sample * sizeof(float)],
            {1, sizeof(float)}, std::bit_cast<std::uint32_t>(gather.samples[sample][first + i]));
      }
    }
    out.write(block);
  }
  out.sync();
  publish(file);
}

}  // namespace spillway::segy
