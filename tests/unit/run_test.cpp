#include "sim/run/run.hpp"

#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/catch.hpp"

namespace spillway::test {
namespace {

constexpr const char* rod_deck = R"toml(
  run = { solver = "heat", steps = 40, backend = "cpu" }
  grid = { cells = [8, 8, 24], spacing = 1 }
  heat = { diffusivity = 1 }
  initial = { temperature = "sin(z / 4)" }
  output = { snapshot_every = 20, keep_checkpoints = 3 }
)toml";

constexpr const char* shear_deck = R"toml(
  run = { solver = "lbm", steps = 10, backend = "cpu" }
  grid = { cells = [8, 8, 8], size = 1 }
  fluid = { viscosity = 0.01 }
  initial = { velocity = ["sin(2 * pi * y)", 0, 0] }
)toml";

// Keeps what a run says, and may ask it to stop once it has begun to step.
struct Listener final : Reporter {
  using Reporter::show;
  void state(const Fact& fact) override { facts.push_back(fact); }
  void show(const Progress& /*progress*/) override {
    if (interrupts) stop.request("the caller");
  }

  Facts facts;
  StopFlag stop;
  bool interrupts = false;
};

class Runs {
 public:
  Runs() = default;
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;
  ~Runs() { std::filesystem::remove_all(root_); }

  Json summary(const Deck& deck, const char* name, Listener& listener,
               IfPresent policy = IfPresent::refuse) const {
    run_deck(deck, {root_ / name, policy}, {comm_, listener, listener.stop});
    return Json::parse(file_content(OutputNames{root_ / name}.summary()));
  }

 private:
  MpiCommunicator comm_;
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / fmt::format("spillway-runs-{}", ::getpid());
};

TEST_CASE("Runs in one process leave each other and the process alone") {
  const auto handler = [] {
    struct sigaction action{};
    ::sigaction(SIGUSR1, nullptr, &action);
    return action.sa_handler;
  };
  const auto handler_before = handler();
  const auto folder_before = std::filesystem::current_path();
  const Deck rod = Deck::parse(rod_deck, "rod"), shear = Deck::parse(shear_deck, "shear");
  const Runs runs;

  Listener first, second, third, fourth;
  const Json alone = runs.summary(rod, "first", first);
  CHECK(alone["status"] == "finished");
  CHECK(alone["warnings"].size() ==
        std::size_t(std::ranges::count_if(first.facts, &Fact::is_warning)));
  CHECK(alone["warnings"].dump().find("keep_checkpoints") != std::string::npos);

  const Json other = runs.summary(shear, "second", second);
  CHECK(other["steps"] == 10);
  CHECK(other["warnings"].dump().find("keep_checkpoints") == std::string::npos);

  third.interrupts = true;
  CHECK(runs.summary(rod, "third", third)["status"] == "stopped");
  CHECK(runs.summary(rod, "third", fourth, IfPresent::resume)["state_checksum"] ==
        alone["state_checksum"]);

  CHECK(handler() == handler_before);
  CHECK(std::filesystem::current_path() == folder_before);
}

}  // namespace
}  // namespace spillway::test
