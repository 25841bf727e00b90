#include <cstdio>
#include <nlohmann/json.hpp>

#include "io/base/text_file.hpp"
#include "io/deck/piped_deck.hpp"
#include "sim/app/commands.hpp"
#include "sim/device/gpus.hpp"
#include "sim/plan/plan_report.hpp"
#include "sim/run/rehearsal.hpp"
#include "sim/setup/registry.hpp"

namespace spillway {
namespace {

// The most ranks, doubling from the fewest that fit, on which each keeps most of its speed.
int useful_ranks(const Case& study, const Card& card) {
  constexpr double least_efficiency = 0.7;
  int useful = 0;
  double first = 0;
  for (int ranks = 1; ranks <= study.problem().grid.cells.z; ranks *= 2) {
    try {
      const Placement placed = place(study, card, ranks);
      if (ranks == 1 && study.model->survey && !placed.plan.sweep.store.has_window)
        return study.model->overhead.runs;  // Each takes whole shots.
      const double each = placed.estimate.mlups / ranks;
      if (first == 0) first = each;
      if (each < least_efficiency * first) break;
      useful = ranks;
    } catch (const Error&) {
      if (useful > 0) break;
    }
  }
  return useful;
}

Json plan_json(const Case& study, const Placement& placement, const std::string& machine) {
  const Problem& problem = study.problem();
  const Extent n = problem.shown_grid().in_users_axes().cells;
  const Plan& plan = placement.plan;
  const CostEstimate& ahead = placement.estimate;
  Json json = {{"cells", {n.x, n.y, n.z}},
               {"spacing", problem.grid.in_users_axes().spacing},
               {"time_step", problem.time_step},
               {"steps", ahead.steps},
               {"steps_are_a_guess", ahead.steps_are_a_guess},
               {"backend", placement.budgets.device_is_host ? "cpu" : "cuda"},
               {"machine", machine},
               {"ranks", placement.ranks},
               {"disk_bytes", ahead.disk_bytes},
               {"slurm_mem_bytes", ahead.job_bytes()},
               {"expected_mlups", ahead.mlups},
               {"share_of_resident", plan.share_of_resident()},
               {"expected_seconds", ahead.seconds},
               {"expected_hours", ahead.seconds / 3600},
               {"warnings", plan_warnings(study, placement)}};
  json.update(plan_entries(problem, plan));
  if (ahead.setup_seconds) json["setup_seconds"] = *ahead.setup_seconds;
  if (plan.better_budget) json["enough_device_bytes"] = *plan.better_budget;
  for (const Fact& fact : study.model->facts) {
    if (!fact.is_warning()) json["solver"][fact.label] = fact.text;
  }
  return json;
}

std::string read_piped_deck() {
  std::string text(Deck::max_bytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stdin));
  if (std::ferror(stdin) != 0) throw bad_input("{}: could not be read to its end", piped_deck);
  if (std::ssize(text) > Deck::max_bytes) {
    throw bad_input("{}: a deck may have at most {} MiB; give large fields as arrays or files",
                    piped_deck, Deck::max_bytes >> 20);
  }
  return as_utf8(text);
}

}  // namespace

Deck load_deck(const MpiCommunicator& comm, const DeckArguments& arguments) {
  Deck deck;
  if (arguments.file != "-") {
    comm.agree([&] { deck = Deck::load(arguments.file, arguments.overrides); });
    return deck;
  }
  std::string text;  // A launcher gives its input to rank 0 alone.
  comm.on_root([&] { text = read_piped_deck(); });
  text = comm.from_root(text);
  comm.agree([&] { deck = Deck::parse(text, piped_deck, arguments.overrides); });
  return deck;
}

void plan_command(const MpiCommunicator& comm, const PlanArguments& arguments,
                  const Stopwatch& since_launch) {
  const Deck deck = load_deck(comm, arguments.deck);
  Case study;
  comm.agree([&] { study = read_case(deck); });
  comm.on_root([&] {
    if (arguments.preview.empty()) return;
    if (lower_case(std::filesystem::path(arguments.preview).extension().string()) != ".png") {
      throw bad_input("--preview {}: the picture is a PNG; end its name with .png",
                      arguments.preview);
    }
    const auto& geometry = study.model->geometry;
    const std::optional<Picture> picture = geometry ? geometry->preview() : std::nullopt;
    if (!picture)
      throw bad_input("--preview: this kind of deck has no bodies to draw; leave the option out");
    picture->write_png(arguments.preview);
  });
  const int ranks = arguments.ranks > 0 ? arguments.ranks : comm.size();
  std::string card_name = arguments.gpu;
  if (card_name.empty() && study.settings.backend == Backend::cuda &&
      comm.any(survey_gpus().gpus.empty())) {
    card_name = card_names().front();
  }

  Machine machine;
  Placement placement;
  int useful = 0;
  if (card_name.empty()) {
    machine = open_machine(comm, study.settings.backend);
    placement = place(study, comm, machine, ranks);
    rehearse(study, comm, machine, since_launch, placement);
  } else {
    comm.agree([&] {
      const Card& card = find_card(card_name);
      placement = place(study, card, ranks);
      useful = useful_ranks(study, card);
      machine.description =
          fmt::format("{}, from {}", card.name,
                      card.measured ? "rates measured on one" : "its maker's figures");
    });
  }

  Console console(comm);
  if (arguments.json) {
    Json json = plan_json(study, placement, machine.description);
    if (useful > 0) json["useful_ranks"] = useful;
    console.say(json.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    console.list(plan_facts(study, placement, machine.description));
    if (useful > 0) {
      console.state(
          {"ranks", useful == 1 ? "a second card would add little"
                                : fmt::format("up to {} cards keep 70 % of their speed", useful)});
    }
    if (placement.budgets.device_is_host && study.settings.backend == Backend::automatic) {
      console.state({"for a GPU", "add --gpu with " + one_of(card_names())});
    }
  }
  RunLog log(console);
  for (const std::string& warning : plan_warnings(study, placement)) log.warn(warning);
}

}  // namespace spillway
