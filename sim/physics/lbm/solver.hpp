#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/solver.hpp"

namespace spillway::lbm {

inline WordList tables() {
  return {"grid", "boundary", "fluid", "initial", "body", "permeability"};
}

// Flow in a box, as [grid], [fluid], [boundary] and [initial] give it.
std::unique_ptr<Solver> make_box_flow(const Deck& deck);

// Creeping flow through the image of a [permeability] table.
std::unique_ptr<Solver> make_permeability(const Deck& deck);

inline std::unique_ptr<Solver> make_solver(const Deck& deck) {
  return deck["permeability"] ? make_permeability(deck) : make_box_flow(deck);
}

}  // namespace spillway::lbm
