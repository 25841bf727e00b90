// What can be told before a run about a shot that would be silent, echo, or outgrow its numbers.
#pragma once

#include "sim/physics/wave/sources.hpp"

namespace spillway::wave {

struct ShotOutline {
  const PaddedGrid& padded;
  std::span<const Source> sources;
  std::span<const stencil::Injection> injections;
  double highest_speed, time_step, end_time;
  double initial_peak;  // The size of the initial pressure; 0 only if it is 0 everywhere.
  bool fp64;
};

struct Start {
  double pressure;
  std::optional<int> source;  // Empty for the initial pressure.
};

// The initial pressure, or the most that a source adds to a sample in a step, whichever is larger.
Start strongest_start(const ShotOutline& shot);

// Refuses a shot in which nothing moves, or whose pressure the numbers cannot hold. Warns of
// sources that fire too late, a thin sponge, and probes on a free face.
void check_shot(const Deck& deck, const ShotOutline& shot);

// Returns a function that gives a time before which no wave reaches a point.
std::function<double(const Point&)> earliest_arrival(const ShotOutline& shot);

}  // namespace spillway::wave
