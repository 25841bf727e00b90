// What the trace headers of a SEG-Y model say about where each trace lies.
#pragma once

#include "io/input/segy.hpp"
#include "io/input/segy_coordinates.hpp"

namespace spillway::segy {

// Numbers from the trace headers, each replaced by its rank among the distinct ones.
struct Ranks {
  explicit Ranks(std::vector<int> numbers = {});

  std::vector<int> of_trace;
  int count = 0;
  std::optional<int> gap_after;  // The number that the largest step follows, if steps differ.
};

struct Survey {
  // `table` may say where the inline and crossline numbers are.
  Survey(Reader& reader, const Setting& table);

  Ranks inlines, crosslines, cdp_numbers;
  // Those that differ between traces, the most trusted first.
  std::vector<Coordinates> coordinates;
  bool has_angles = false;  // The coordinates are longitudes and latitudes.
};

}  // namespace spillway::segy
