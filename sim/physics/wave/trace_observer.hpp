// The pressure at many points. Unlike probes they are interpolated on the device, so that at most
// eight numbers leave it for each, not 512.
#pragma once

#include "sim/physics/wave/acoustics.hpp"

namespace spillway::wave {

using TraceDelivery = std::function<void(Index step, std::vector<float> values)>;

std::unique_ptr<Observer> observe_traces(const ObserverContext& context, OutputInterval interval,
                                         const Acoustics& waves, std::span<const Point> positions,
                                         TraceDelivery delivery);

}  // namespace spillway::wave
