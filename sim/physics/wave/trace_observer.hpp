// The pressure at many points. Unlike probes they are interpolated on the device, so that at most
// eight numbers leave it for each, not 512.
#pragma once

#include "sim/physics/wave/padded_grid.hpp"

namespace spillway::wave {

using TraceDelivery = std::function<void(Index step, std::vector<float> values)>;

std::unique_ptr<Observer> observe_traces(const ObserverContext& context, OutputInterval interval,
                                         FieldId pressure, const PaddedGrid& padded,
                                         std::span<const Point> positions, bool fp64,
                                         TraceDelivery delivery);

}  // namespace spillway::wave
