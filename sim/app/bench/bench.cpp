#include "sim/app/bench/bench.hpp"

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"
#include "sim/plan/calibration.hpp"
#include "sim/setup/registry.hpp"

namespace spillway::bench {

std::string name_of(Extent cells) { return fmt::format("{} x {} x {}", cells.x, cells.y, cells.z); }

std::string budget_for(const Case& study, double share) {
  const auto state = static_cast<double>(study.problem().state_bytes());
  return fmt::format("memory.device_budget={}", std::llround(share * state));
}

Trial::Trial(const MpiCommunicator& comm, Machine& machine, Case study, double patience)
    : study_(std::move(study)), patience_(patience) {
  const Stopwatch watch;
  placement_ = place(study_, comm, machine, comm.size());
  const Model& model = *study_.model;
  const Domain domain = domain_of(model.problem, comm, placement_.plan);
  if (model.geometry) model.geometry->prepare(domain);
  simulation_ = std::make_unique<Simulation>(model, domain, *machine.device, placement_.kernels,
                                             placement_.plan, study_.settings.execution);
  simulation_->start_afresh();
  simulation_->recorder().add(model.monitors.front().observer(
      simulation_->context(), study_.settings.monitor, [](Index, auto) {}));
  setup_seconds_ = watch.seconds();
}

void Trial::advance_to(Index step) {
  const Index steps = step - simulation_->step();
  while (simulation_->step() < step) {
    if (simulation_->advance(step, steps))
      throw AgreedError(Exit::diverged, "a benchmark diverged");
  }
}

double Trial::mlups(double seconds) {
  seconds *= patience_;
  const MpiCommunicator& comm = simulation_->domain().comm();
  const Plan& plan = placement_.plan;
  const auto time = [&](double at_least) {
    const Index passes =
        std::max(1LL, std::llround(at_least / plan.seconds_per_step / plan.sweep.depth));
    const Index steps = passes * plan.sweep.depth, last = simulation_->step() + steps;
    comm.barrier();
    const Stopwatch watch;
    advance_to(last);
    return comm.max(watch.seconds()) / static_cast<double>(steps);
  };
  // A pass that takes seconds is its own warm-up.
  if (plan.seconds_per_step * plan.sweep.depth < seconds) time(seconds / 8);
  return static_cast<double>(study_.problem().grid.cells.volume()) / time(seconds) * 1e-6;
}

double Trial::expected_mlups() const { return placement_.estimate.mlups; }

std::string Trial::describe() const {
  const Sweep& sweep = placement_.plan.sweep;
  return fmt::format("{}, slab {}, depth {}{}, tile {}, {} on the device", sweep.store.name,
                     sweep.slab, sweep.depth, sweep.wraps ? ", joined" : "",
                     placement_.tiles.front(), format_bytes(simulation_->device_bytes()));
}

Bench::Bench(const MpiCommunicator& comm, const BenchArguments& arguments)
    : comm_(&comm), arguments_(arguments), console_(comm) {
  Backend backend = Backend::automatic;
  // The other settings may be for another solver.
  WordList choice{"grid.cells=[8,8,8]"};
  std::ranges::copy_if(
      arguments.overrides, std::back_inserter(choice),
      [](const std::string& setting) { return setting.starts_with("run.backend"); });
  comm.agree(
      [&] { backend = read_case(Deck::parse(flow_deck(), "benchmark", choice)).settings.backend; });
  machine_ = open_machine(comm, backend);
  if (arguments_.scale == 0) arguments_.scale = device().is_gpu() ? 1 : 0.25;
  comm.on_root([&] { bandwidth_ = copy_bandwidth(device()); });
  bandwidth_ = comm.from_rank(bandwidth_);
  if (arguments_.json) return;
  console_.say(fmt::format("{}; {} rank{}; copy bandwidth {:.0f} GB/s", machine_.description,
                           comm.size(), comm.size() == 1 ? "" : "s", bandwidth_ * 1e-9));
}

Extent Bench::scaled(Extent cells) const {
  const auto side = [&](int n) { return std::max(4, static_cast<int>(n * arguments_.scale)); };
  return {side(cells.x), side(cells.y), side(cells.z)};
}

Index Bench::scaled(Index bytes) const {
  return std::max<Index>(MiB,
                         std::llround(static_cast<double>(bytes) * std::pow(arguments_.scale, 3)));
}

Case Bench::make_case(const std::string& deck, Extent cells, WordList overrides) const {
  overrides.push_back(fmt::format("grid.cells=[{},{},{}]", cells.x, cells.y, cells.z));
  return case_with(deck, std::move(overrides));
}

Case Bench::case_with(const std::string& deck, WordList overrides) const {
  overrides.insert(overrides.end(), arguments_.overrides.begin(), arguments_.overrides.end());
  return read_case(Deck::parse(deck, "benchmark", overrides));
}

double Bench::limit_mlups(const Case& study) const {
  const double devices = 1.0 * comm_->size() / machine_.ranks_on_device;
  return devices * bandwidth_ / study.problem().cost.bytes * 1e-6;
}

void Bench::add(const Row& row) {
  rows_.emplace_back(benchmark_, row);
  if (arguments_.json) return;
  const std::string value =
      row.value >= 1000 ? format_count(std::llround(row.value)) : fmt::format("{:.3g}", row.value);
  std::string line = fmt::format("{:<11}{:<44}{:>8} {:<6}", benchmark_, row.name, value, row.unit);
  if (row.reference > 0)
    line += fmt::format("{:5.1f} % of {}", 100 * row.value / row.reference, row.against);
  if (row.target > 0) line += fmt::format(" (target {:.0f} %)", 100 * row.target);
  if (!row.note.empty()) line += (row.reference > 0 ? "; " : " ") + row.note;
  console_.say(line);
}

void Bench::add_tiles(Trial& trial, const std::string& against, double reference) {
  Kernels& kernels = *trial.placement().kernels.front();
  const WordList tiles = kernels.tiles();
  if (tiles.size() == 1 || comm_->size() > 1) return;
  for (int tile = 0; tile < std::ssize(tiles); ++tile) {
    kernels.use_tile(tile);
    add({tiles[tile] == "none" ? "  with one thread per cell" : "  with tiles of " + tiles[tile],
         trial.mlups(0.2), "MLUPS", against, reference});
  }
}

void Bench::finish() {
  if (!arguments_.json) return;
  Json json = {{"machine", machine_.description},
               {"ranks", comm_->size()},
               {"copy_bytes_per_second", bandwidth_},
               {"rows", Json::array()}};
  for (const auto& [benchmark, row] : rows_) {
    Json item = {
        {"benchmark", benchmark}, {"case", row.name}, {"value", row.value}, {"unit", row.unit}};
    if (row.reference > 0)
      item.update({{"against", row.against}, {"share", row.value / row.reference}});
    if (row.target > 0) item["target_share"] = row.target;
    if (!row.note.empty()) item["note"] = row.note;
    json["rows"].push_back(item);
  }
  console_.say(json.dump(2));
}

}  // namespace spillway::bench
