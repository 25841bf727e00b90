#include "sim/plan/cards.hpp"

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "sim/comm/halo_path.hpp"

namespace spillway {
namespace {

// An H100 copies at 90 % of its nominal bandwidth, and the others are given the same share. No peer
// rate has been measured: those are half of one direction of NVLink, or 0 for cards without it.
constexpr std::array<Card, 6> cards{{
    {"h100", 78 * GiB, 3.0e12, 33e12, 17e12, 41e9, 27e9, 225e9, 8, true},
    {"h200", 138 * GiB, 4.3e12, 33e12, 17e12, 41e9, 27e9, 225e9, 8, false},
    {"a100", 78 * GiB, 1.83e12, 19e12, 4.85e12, 22e9, 16e9, 150e9, 8, false},
    {"a100-40", 38 * GiB, 1.40e12, 19e12, 4.85e12, 22e9, 16e9, 150e9, 8, false},
    {"l40s", 43 * GiB, 0.78e12, 45e12, 0.7e12, 22e9, 16e9, 0, 4, false},
    {"rtx4090", 22 * GiB, 0.91e12, 41e12, 0.65e12, 22e9, 16e9, 0, 2, false},
}};

}  // namespace

WordList card_names() {
  WordList names;
  for (const Card& card : cards) names.emplace_back(card.name);
  return names;
}

const Card& find_card(const std::string& name) {
  for (const Card& card : cards) {
    if (card.name == lower_case(name)) return card;
  }
  throw bad_input("--gpu: no card is called '{}'; {}", name, suggest(name, card_names()));
}

Rates card_rates(const Card& card, const Problem& problem, int ranks) {
  constexpr double launch_seconds = 4e-6, planes_lost_per_stage = 1;
  const double update_seconds =
      std::max(problem.cost.bytes / problem.cost.share_of_limit / card.copy_rate,
               problem.cost.fp64_instructions / card.fp64_rate);
  const double plane_seconds =
      static_cast<double>(problem.grid.cells.area()) * update_seconds / problem.step.stages_in(1);
  // Fused steps are bound by their instructions.
  const Card& h100 = cards.front();
  const double ease = card.issue_rate / h100.issue_rate * h100.copy_rate / card.copy_rate;
  const double fused_gain = problem.cost.fused.gain * std::min(ease, 1.0);
  return {.stage_seconds = launch_seconds + planes_lost_per_stage * plane_seconds,
          .plane_seconds = plane_seconds,
          .link_alone = card.link_alone,
          .link_both = card.link_both,
          .host_copy = 40e9,
          .device_copy = card.copy_rate,
          .fp64_rate = card.fp64_rate,
          .network = assumed_network_rate,
          .peer = ranks <= card.per_node ? card.peer : 0,
          .shares_pages = ranks <= card.per_node,
          .device_boxes = ranks <= card.per_node && card.peer > 0 ? device_boxes(HaloPath::ipc) : 0,
          .exchange_seconds = assumed_exchange_seconds,
          .fused_steps = fused_gain > 1 ? problem.cost.fused.steps : 1,
          .fused_gain = std::max(fused_gain, 1.0)};
}

}  // namespace spillway
