#include <omp.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <thread>

#include "io/base/version.hpp"
#include "io/hdf5/hdf5.hpp"
#include "sim/app/commands.hpp"
#include "sim/app/completion.hpp"
#include "sim/app/examples.hpp"
#include "sim/app/json_console.hpp"
#include "sim/app/signals.hpp"
#include "sim/comm/mpi_presence.hpp"

namespace spillway {
namespace {

void print_error(const Error& error) {
  const bool is_fault = error.code() != Exit::stopped && error.code() != Exit::unconverged;
  std::fputs(fmt::format("{}{}\n", is_fault ? "error: " : "", error.what()).c_str(), stderr);
}

void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
  command.add_option("--set", overrides, "Override a deck value, such as memory.mode=streamed")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App& add_deck_command(CLI::App& app, const char* name, const char* help, DeckArguments& deck) {
  CLI::App& command = *app.add_subcommand(name, help);
  command
      .add_option("DECK", deck.file, "The input deck, in TOML; - reads it from the standard input")
      ->required();
  add_overrides(command, deck.overrides);
  return command;
}

Syntax syntax_of(const CLI::App& command) {
  Syntax syntax;
  for (const CLI::Option* option : command.get_options()) {
    WordList& list = option->get_items_expected_max() > 0 ? syntax.value_options : syntax.flags;
    for (const std::string& name : option->get_lnames()) list.push_back("--" + name);
  }
  return syntax;
}

// The command line, and what it asks for.
class Program {
 public:
  explicit Program(const Stopwatch& since_launch) {
    run_options_.since_launch = since_launch;
    app_.set_version_flag("--version", std::string("spillway ") + program_version);
    app_.require_subcommand(1);

    CLI::App& run = add_deck_command(app_, "run", "Run a deck", deck_);
    run.add_option("--output", output_, "The folder for results")->type_name("DIR");
    run.add_flag("--resume", resume_, "Go on from the newest good checkpoint")
        ->excludes(run.add_flag("--overwrite", overwrite_, "Replace the folder's results"));
    run.add_option("--trace", trace_, "Write a timeline for Perfetto")->type_name("FILE");
    run.add_flag("--json", json_, "Print facts, warnings and progress as lines of JSON");

    CLI::App& plan =
        add_deck_command(app_, "plan", "Check a deck and say what its run needs", plan_.deck);
    plan.add_option("--ranks", plan_.ranks, "Plan for this many ranks")
        ->check(CLI::Range(1, 1 << 20));
    plan.add_option("--gpu", plan_.gpu,
                    "Plan for a card that need not be here: " + one_of(card_names()))
        ->type_name("NAME");
    plan.add_option("--preview", plan_.preview, "Draw the bodies in the grid, as a PNG")
        ->type_name("FILE");
    plan.add_flag("--json", plan_.json, "Print JSON");

    CLI::App& bench = *app_.add_subcommand("bench", "Time solvers, modes and transfers");
    bench.add_option("NAME", bench_.names, "The benchmarks to run");
    bench.add_option("--scale", bench_.scale, "Shrink each grid's sides by this factor")
        ->check(CLI::Range(0.01, 1.0));
    add_overrides(bench, bench_.overrides);
    bench.add_flag("--json", bench_.json, "Print JSON");
    bench.footer(bench_help());

    app_.add_subcommand("devices", "Show the GPUs and what they mean for a run")
        ->add_flag("--json", json_, "Print JSON, and time nothing");

    app_.add_subcommand("schema", "Print the JSON Schema of a deck, for editors");

    app_.add_subcommand("example", "List the shipped decks, or copy one here")
        ->add_option("NAME", example_, "The deck to copy");
  }

  [[nodiscard]] CommandSyntax syntax() const {
    CommandSyntax all{{"", syntax_of(app_)}};
    for (const CLI::App* command : app_.get_subcommands({})) {
      all[command->get_name()] = syntax_of(*command);
    }
    return all;
  }

  // False if the command line asked only for help or the version.
  bool parse(int argc, char** argv, bool speaks) {
    WordList commands;
    for (const CLI::App* command : app_.get_subcommands({}))
      commands.push_back(command->get_name());
    if (argc > 1 && argv[1][0] != '-' && std::ranges::count(commands, argv[1]) == 0) {
      throw bad_input("there is no command '{}'; {}", argv[1], suggest(argv[1], commands));
    }
    try {
      app_.parse(argc, argv);
      return true;
    } catch (const CLI::Success& request) {
      if (speaks) app_.exit(request);
      return false;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw bad_input("{}; see spillway {}--help", error.what(),
                      chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
  }

  void execute(const MpiCommunicator& comm) {
    const int threads = fair_threads(comm);
    if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(threads);
    if (app_.got_subcommand("plan")) return plan_command(comm, plan_, run_options_.since_launch);
    if (app_.got_subcommand("bench")) return bench_command(comm, bench_);
    if (app_.got_subcommand("devices")) return devices_command(comm, json_);
    if (app_.got_subcommand("schema")) return schema_command(comm);
    if (app_.got_subcommand("example")) return example_command(comm, example_);

    const std::jthread watchdog = start_watchdog(comm);
    run_options_.directory = output_;
    if (resume_) run_options_.if_present = IfPresent::resume;
    if (overwrite_) run_options_.if_present = IfPresent::overwrite;
    run_options_.trace = trace_;
    Console console(comm);
    JsonConsole json_console(comm);
    Reporter& reporter = json_ ? static_cast<Reporter&>(json_console) : console;
    std::optional<SetUpPhase> reading(signal_flag());
    const Deck deck = load_deck(comm, deck_);
    reading.reset();
    const Outcome outcome = run_deck(deck, run_options_, {comm, reporter, signal_flag()});
    if (outcome.code != Exit::finished) throw AgreedError(outcome.code, outcome.message);
  }

 private:
  CLI::App app_{"Fluid and stencil simulations larger than GPU memory.", "spillway"};
  DeckArguments deck_;
  std::string output_, trace_, example_;
  bool resume_ = false, overwrite_ = false, json_ = false;
  RunOptions run_options_;
  PlanArguments plan_;
  BenchArguments bench_;
};

void require_processor() {
#ifdef SPILLWAY_NEEDS_AVX2
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    throw failure("this build needs a processor with AVX2; build with -DSPILLWAY_CPU=native");
  }
#endif
}

// This must not start MPI, though the shell may be inside a job.
Exit print_completions(const WordList& typed) {
  for (const std::string& word : completions(Program(Stopwatch()).syntax(), typed))
    std::puts(word.c_str());
  return Exit::finished;
}

Exit run_ranks(int argc, char** argv, const Stopwatch& since_launch) {
  require_mpi_if_launched();
  hdf5::start_library();
  const MpiSession mpi;
  const MpiCommunicator comm;
  try {
    Program program(since_launch);
    bool has_work = false;
    comm.agree([&] { has_work = program.parse(argc, argv, comm.is_root()); });
    if (has_work) program.execute(comm);
    return Exit::finished;
  } catch (const AgreedError& error) {
    if (comm.is_root()) print_error(error);
    comm.barrier();  // A launcher may end all ranks as soon as one exits.
    return error.code();
  } catch (const std::exception&) {
    if (comm.size() == 1) throw;
    // The others may be waiting for this rank. If several fail alike, the lowest speaks first.
    const Error error = current_error();
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(comm.rank(), 8) * 250));
    print_error({error.code(), fmt::format("rank {}: {}", comm.rank(), error.what())});
    MpiCommunicator::abort(error.code());
  }
}

}  // namespace
}  // namespace spillway

int main(int argc, char** argv) {
  using namespace spillway;
  const Stopwatch since_launch;
  try {
    require_processor();
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == completion_request) {
      return static_cast<int>(print_completions(WordList(argv + 2, argv + argc)));
    }
    if (command == "run") catch_stop_signals();
    return static_cast<int>(run_ranks(argc, argv, since_launch));
  } catch (const std::exception&) {
    const Error error = current_error();
    print_error(error);
    return static_cast<int>(error.code());
  }
}
