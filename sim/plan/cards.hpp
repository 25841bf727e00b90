// Rates for planning a run on a GPU that is not here.
#pragma once

#include "io/base/words.hpp"
#include "sim/plan/cost_model.hpp"

namespace spillway {

struct Card {
  const char* name;
  Index memory_bytes;
  double copy_rate;              // Bytes read plus bytes written, per second.
  double issue_rate;             // Instructions per second, counted for each thread.
  double fp64_rate;              // The same in FP64: half of the maker's FLOP/s.
  double link_alone, link_both;  // As in Rates.
  double peer;
  int per_node;
  bool measured;  // Else scaled from the H100 by the maker's figures.
};

WordList card_names();
const Card& find_card(const std::string& name);

Rates card_rates(const Card& card, const Problem& problem, int ranks);

}  // namespace spillway
