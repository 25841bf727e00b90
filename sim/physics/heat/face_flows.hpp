// heat_flows.csv for the tiled stencil, whose faces are fixed or insulated.
#pragma once

#include "sim/model/model.hpp"
#include "sim/physics/heat/heat_deck.hpp"

namespace spillway::heat {

// Does nothing if all faces are periodic. `resistance` may name nothing.
void add_face_flows(Model& model, const HeatDeck& deck, FieldId temperature, FieldId resistance);

}  // namespace spillway::heat
