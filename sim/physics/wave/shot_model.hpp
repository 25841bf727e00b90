// Puts the model of one shot together.
#pragma once

#include "sim/physics/wave/receivers.hpp"

namespace spillway::wave {

// `number` counts shots from 0. Without a spread there are no receivers, and null is returned.
const Receivers* build_shot(Shot shot, const std::shared_ptr<const Spread>& spread, int number,
                            Model& model);

}  // namespace spillway::wave
