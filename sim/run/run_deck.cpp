#include "sim/run/all_axes.hpp"
#include "sim/run/resume.hpp"
#include "sim/run/survey_run.hpp"
#include "sim/setup/input_content.hpp"
#include "sim/setup/registry.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {
namespace {

Case read_with_inputs(const Deck& deck, const RunOptions& options, const RunContext& context) {
  const MpiCommunicator& comm = context.comm;
  const SetUpPhase set_up(context.stop);
  OutputNames names{options.directory};
  comm.agree([&] {
    if (names.folder.empty()) names.folder = read_directory(deck);
  });
  if (options.if_present == IfPresent::resume) deck.resume_from(saved_physics(names, comm));
  Case study;
  comm.agree([&] { study = read_case(deck); });
  study.settings.directory = names.folder;
  // A folder that cannot be used is refused before large inputs are read through.
  comm.on_root([&] { const OutputFolder checked(names, options.if_present); });
  record_input_contents(deck, comm);
  study.physics = physics_of(deck, study.problem());
  return study;
}

}  // namespace

Outcome run_deck(const Deck& deck, const RunOptions& options, const RunContext& context) {
  // Reading a deck leaves marks on it, so the caller's own is left alone.
  const Deck own = deck.with({});
  Case study = read_with_inputs(own, options, context);
  if (asks_for_all_axes(study)) return run_all_axes(own, std::move(study), options, context);
  if (study.model->survey) return run_survey(study, options, context);
  return run_case(study, options, context);
}

}  // namespace spillway
