#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::lbm {

inline WordList tables() {
  return {"grid",    "boundary", "fluid", "initial",     "body",
          "opening", "section",  "heat",  "permeability"};
}

// Flow in a box, as [grid], [fluid], [boundary] and [initial] give it.
void build_box_flow(const Deck& deck, Model& model);

// Creeping flow through the image of a [permeability] table.
void build_permeability(const Deck& deck, Model& model);

inline void build_model(const Deck& deck, Model& model) {
  deck["permeability"] ? build_permeability(deck, model) : build_box_flow(deck, model);
}

}  // namespace spillway::lbm
