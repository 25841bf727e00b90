// What a resumed run may not change.
#include <algorithm>

#include "sim/setup/settings.hpp"

namespace spillway {

DeckValues physics_of(const Deck& deck, const Problem& problem) {
  // Parameters count through the values that use them.
  const WordList may_change{"memory.",
                            "output.",
                            "probe.",
                            "view.",
                            "parameters.",
                            "run.steps",
                            "run.end_time",
                            "run.backend",
                            "run.wall_time",
                            "conduction.tolerance",
                            "permeability.tolerance",
                            "permeability.layout"};
  DeckValues physics = deck.values();
  std::erase_if(physics, [&](const auto& entry) {
    return std::ranges::any_of(may_change,
                               [&](const auto& key) { return entry.first.starts_with(key); });
  });
  // The tolerance may change, but a checkpoint holds its samples only if there was one.
  if (physics.contains("run.steady")) physics["run.steady"].text = "set";
  physics["grid.sweep_axis"] = {{problem.grid.axes.name(2)}, false};
  physics.emplace("run.time_step", DeckValue{fmt::format("{}", problem.time_step), false});
  std::string inputs = "{";
  for (const auto& [key, input] : deck.inputs()) inputs += " " + key;
  physics.emplace("the set of input files", DeckValue{inputs + " }", false});
  return physics;
}

// A default that only one side knows is no change, so a later version may add keys.
void require_same_physics(const DeckValues& saved, const DeckValues& now,
                          const std::string& source) {
  DeckValues keys = saved;
  keys.insert(now.begin(), now.end());
  const auto find = [](const DeckValues& values, const std::string& key) {
    return values.contains(key) ? values.at(key) : DeckValue{"not set", false};
  };
  for (const auto& [key, content] : now) {
    if (!key.ends_with(".content") || !saved.contains(key) || saved.at(key).text == content.text)
      continue;
    throw bad_input(
        "{}: cannot resume, since the content of {} has changed. Restore it, or start anew with "
        "--overwrite or another --output",
        source, key.substr(0, key.rfind('.')));
  }
  // What the user wrote is named before what follows from it.
  for (const bool given : {true, false}) {
    for (const auto& [key, ignored] : keys) {
      const DeckValue was = find(saved, key), is = find(now, key);
      const bool counts = given ? was.given || is.given : saved.contains(key) && now.contains(key);
      if (counts && was.text != is.text) {
        throw bad_input(
            "{}: cannot resume, since {} was {} and is now {}. Change it back, or start "
            "anew with --overwrite or another --output",
            source, key, was.text, is.text);
      }
    }
  }
}

}  // namespace spillway
