// Many shots, by the wall clock: reading the deck, setting up and writing the traces all count.
#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/scratch_file.hpp"
#include "sim/run/run.hpp"

namespace spillway::bench {
namespace {

constexpr const char* survey_deck = R"toml(
  [run]
  solver = "wave"
  time_step = 0.001
  [grid]
  spacing = 10
  [wave]
  speed = "2500 + 500 * sin(z/300)"
  [[source]]
  frequency = 15
  [receivers]
  interval = 0.004
)toml";

// `count` points in rows of `row`, none of them on a sample along any axis.
std::string lattice_table(int count, int row, const Point& first, const Point& size) {
  std::string table = "x,y,z\n";
  const int rows = divide_up(count, row);
  for (int i = 0; i < count; ++i) {
    const int line = i / row;
    table += fmt::format("{},{},{}\n", first[0] + size[0] * (i % row + 0.377) / row,
                         first[1] + size[1] * (line + 0.377) / rows, first[2]);
  }
  return table;
}

void time_survey(Bench& bench, const std::string& name, int shots, WordList settings,
                 double target) {
  settings.push_back(fmt::format("run.steps={}", bench.patience() < 1 ? 4 : 1000));
  Case study = bench.case_with(survey_deck, settings);
  const Deck deck = Deck::parse(study.deck_text, "benchmark");
  const Index steps = study.settings.last_step;
  double one_shot = 0, cells = 0;
  {
    study.model->diagnostics.clear();
    Trial trial = bench.trial(std::move(study));
    one_shot = trial.mlups();
    cells = static_cast<double>(trial.study().problem().grid.cells.volume());
  }
  const std::filesystem::path folder = bench.comm().from_rank(
      (std::filesystem::temp_directory_path() / fmt::format("spillway-{}-survey", ::getpid()))
          .string());
  Reporter silent;
  StopFlag stop;
  const Stopwatch watch;
  const Outcome outcome = run_deck(deck, {folder, IfPresent::overwrite},
                                   {bench.comm(), silent, stop, &bench.machine()});
  const double seconds = watch.seconds();
  bench.comm().on_root([&] { std::filesystem::remove_all(folder); });
  if (outcome.code != Exit::finished) throw AgreedError(outcome.code, outcome.message);
  bench.add({name, shots * cells * static_cast<double>(steps) / seconds * 1e-6, "MLUPS",
             "one shot's stepping", one_shot, target,
             fmt::format("{} steps a shot; {:.3g} s in all, {:.3g} s of it stepping", steps,
                         seconds, outcome.stepping_seconds)});
}

}  // namespace

void survey(Bench& bench) {
  const Extent n = bench.scaled({256, 256, 256});
  const double side = 10.0 * (n.x - 1);
  const auto cells = [&](int x) { return fmt::format("grid.cells=[{},{},{}]", x, n.y, n.z); };
  {
    const ScratchFile shots("-shots.csv", lattice_table(100, 10, {0, 0, 13}, {side, side})),
        receivers(".csv", lattice_table(1024, 32, {0, 0, 17}, {side, side}));
    time_survey(bench, "100 shots of " + name_of(n), 100,
                {cells(n.x), "survey.shots=" + shots.path(), "receivers.file=" + receivers.path()},
                0.9);
  }
  // The spread and its aperture are as long as the model above.
  const double aperture = side / 8, length = side - 10 - 2 * aperture;
  const ScratchFile shots("-shots.csv", lattice_table(20, 20, {side / 4, side / 2, 13}, {side, 0})),
      receivers(".csv", lattice_table(1024, 32, {0, -0.45 * side, 17}, {length, 0.9 * side}));
  time_survey(bench, "20 shots, each cut from a longer model", 20,
              {cells(3 * n.x), "survey.shots=" + shots.path(), "receivers.file=" + receivers.path(),
               "receivers.relative=true", fmt::format("survey.aperture={}", aperture)},
              0);
}

}  // namespace spillway::bench
