#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::wave {

inline WordList tables() {
  return {"grid", "boundary", "wave", "initial", "source", "receivers", "survey"};
}

void build_model(const Deck& deck, Model& model);

}  // namespace spillway::wave
