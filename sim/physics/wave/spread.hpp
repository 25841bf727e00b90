// The [receivers] table: where they lie for any shot, and when they record.
#pragma once

#include "io/output/segy_gather.hpp"
#include "sim/physics/wave/position_table.hpp"
#include "sim/physics/wave/shot.hpp"

namespace spillway::wave {

struct Spread {
  // `shots` are the positions of the first source. Refuses an interval that is not a whole number
  // of steps, and a run too long for SEG-Y.
  Spread(const Deck& deck, const Shot& shot, std::span<const Point> shots);

  [[nodiscard]] Index count() const { return std::ssize(table.positions()); }
  [[nodiscard]] Point position(std::size_t row, const Point& shot) const;

  // Adds what the plan says and counts of one shot's traces.
  void describe_to(Model& model) const;

  Axes axes;
  bool is_relative;  // The table's x and y are offsets from the shot.
  double interval;
  Index stride;  // In steps.
  Index samples;
  PositionTable table;
  segy::GatherFormat format;
};

}  // namespace spillway::wave
