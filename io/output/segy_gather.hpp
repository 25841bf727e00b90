// Writes shots' traces as SEG-Y: big-endian IEEE floats, one trace for each receiver.
#pragma once

#include <filesystem>
#include <span>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "kernels/common/hd.hpp"

namespace spillway::segy {

// Many readers take the 16-bit counts of a header for signed.
constexpr Index max_count = 32767;
constexpr Index max_traces = 2147483647;

// Whether the usual header word, a count of microseconds, can hold it.
bool holds_interval(double seconds);

Index trace_bytes(Index samples);
Index gather_bytes(Index traces, Index samples);

// In all of these, z is depth.
struct Acquisition {
  std::span<const Point> shots, receivers;
  bool is_relative;  // The receivers' x and y are offsets from each shot.
  double interval;
  Grid model;            // CDP bins are half its spacing wide.
  WordList description;  // Lines for the text header.
};

struct Gather {
  int shot;  // From 0.
  Point source;
  std::span<const Point> receivers;
  std::span<const std::vector<float>> samples;  // [sample][receiver]
};

// Lengths are stored as integers, times a power of ten.
class Scale {
 public:
  // The first power that stores all of them exactly, or else the finest at which they fit.
  explicit Scale(const std::vector<double>& lengths);

  [[nodiscard]] Index scalar() const;  // A negative one divides.
  Index operator()(double length) const;

 private:
  int digits_ = 0;
};

// What the shots of one file share. With the same scalars throughout, tools can sort on the
// headers' integers.
class GatherFormat {
 public:
  explicit GatherFormat(const Acquisition& acquisition);

  [[nodiscard]] std::string file_header(Index samples) const;
  [[nodiscard]] std::string traces(const Gather& gather, Index first, Index count) const;

  // A file of that one shot.
  void write(const std::filesystem::path& file, const Gather& gather) const;

 private:
  void put_trace_header(char* header, const Gather& gather, Index trace) const;
  [[nodiscard]] Index cdp_number(const Point& midpoint) const;

  Index receivers_;
  double interval_;
  Grid model_;
  WordList description_;
  Scale across_, down_;
};

}  // namespace spillway::segy
