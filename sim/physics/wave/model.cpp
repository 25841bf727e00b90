#include "sim/physics/wave/model.hpp"

#include "sim/physics/wave/shot_model.hpp"
#include "sim/physics/wave/survey.hpp"

namespace spillway::wave {

void build_model(const Deck& deck, Model& model) {
  const Grid grid = read_model_grid(deck["grid"]);
  if (deck["survey"]) return build_survey(deck, grid, model);
  const Shot shot(deck, grid, read_sources(deck["source"]));
  model.add_facts(shot.facts());
  const auto spread = deck["receivers"]
                          ? std::make_shared<const Spread>(deck, shot, std::vector{shot.position()})
                          : nullptr;
  if (const Receivers* receivers = build_shot(shot, spread, 0, model))
    receivers->check(deck["receivers"]["file"]);
}

}  // namespace spillway::wave
