// Writes a shot's traces as SEG-Y: big-endian IEEE floats, one trace for each receiver.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/base/grid.hpp"
#include "kernels/common/hd.hpp"

namespace spillway::segy {

// Many readers take the 16-bit counts of a header for signed.
constexpr Index max_count = 32767;

// Whether the usual header word, a count of microseconds, can hold it.
bool holds_interval(double seconds);

struct Gather {
  Point source;  // z is depth.
  std::span<const Point> receivers;
  double interval;
  std::span<const std::vector<float>> samples;  // [sample][receiver]
};

Index gather_bytes(Index traces, Index samples);

void write_gather(const std::filesystem::path& file, const Gather& gather);

}  // namespace spillway::segy
