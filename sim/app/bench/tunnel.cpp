// The wind tunnel: bodies, inlet, outlet, eddy viscosity and forces.
#include <numbers>

#include "io/base/quantities.hpp"
#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/scratch_file.hpp"

namespace spillway::bench {
namespace {

// A rounded box of the Ahmed body's size and place, as a binary STL.
std::string car_mesh(int rings) {
  const auto point = [&](int ring, int turn) {
    const auto boxy = [](double v) { return std::copysign(std::pow(std::abs(v), 0.3), v); };
    const double along = std::numbers::pi * ring / rings,
                 around = std::numbers::pi * (turn % (2 * rings)) / rings;
    const double radius = ring % rings == 0 ? 0 : boxy(std::sin(along));
    return std::array{float(0.522 - 0.522 * boxy(std::cos(along))),
                      float(0.1945 * radius * boxy(std::cos(around))),
                      float(0.194 + 0.144 * radius * boxy(std::sin(around)))};
  };
  std::string file(80, 0);
  const auto put = [&](const auto& value) {
    file.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  put(std::uint32_t(4 * rings * rings));
  for (int i = 0; i < 4 * rings * rings; ++i) {
    const int half = i % 2, turn = i / 2 % (2 * rings), ring = i / (4 * rings);
    put(std::array{std::array<float, 3>{}, point(ring, turn), point(ring + 1, turn + 1),
                   point(ring + half, turn + 1 - half)});
    put(std::uint16_t{});
  }
  return file;
}

// `fineness` is the number of cells along each axis, over that of the 403-million-cell tunnel.
Case tunnel_case(Bench& bench, const ScratchFile& car, double fineness, WordList overrides = {}) {
  static const std::string deck = R"toml(
    [run]
    solver = "lbm"
    steps = 1000000000
    precision = "fixed16"
    [grid]
    origin = [-1.5, -0.768, 0.0]
    [fluid]
    viscosity = 1.5e-5
    reference_velocity = 40
    turbulence = "smagorinsky"
    [initial]
    velocity = [40, 0, 0]
    [boundary]
    x_min = { type = "velocity", value = [40, 0, 0] }
    x_max = "outflow"
    y = "slip"
    z_min = "wall"
    z_max = "slip"
    [[body]]
    name = "car"
    reference_area = 0.112
    [output]
    monitor_every = 50
  )toml";
  const Extent cells =
      bench.scaled({int(2048 * fineness), int(512 * fineness), int(384 * fineness)});
  overrides.insert(overrides.begin(), {"body.car.file=" + car.path(),
                                       fmt::format("grid.spacing={}", 6.144 / cells.x)});
  return bench.make_case(deck, cells, overrides);
}

}  // namespace

void tunnel(Bench& bench) {
  const ScratchFile car(".stl", car_mesh(40));
  const double empty = bench
                           .trial(bench.make_case(flow_deck(), bench.scaled({512, 512, 512}),
                                                  {"run.precision=fixed16"}))
                           .mlups(1);
  bench.add({"an empty box in fixed16", empty, "MLUPS"});
  const std::vector<std::pair<std::string, WordList>> variants{
      {"with forces", {}},
      {"averaging", {"output.average_from=0"}},
      {"wall model", {"fluid.wall_model=log"}},
      {"wall model, quiet", {"fluid.wall_model=log", "fluid.quiet=true"}}};
  for (const auto& [name, overrides] : variants) {
    Trial trial = bench.trial(tunnel_case(bench, car, 1, overrides));
    bench.add({name_of(trial.study().problem().grid.cells) + ", " + name, trial.mlups(1), "MLUPS",
               "the empty box", empty, 0.8, trial.describe()});
    if (overrides.empty()) bench.add_tiles(trial, "the empty box", empty);
  }
}

void large_tunnel(Bench& bench) {
  const ScratchFile car(".stl", car_mesh(40));
  double resident = 0;
  for (const double fineness : {1.0, 2.328125}) {
    Trial trial = bench.trial(tunnel_case(
        bench, car, fineness, {resident == 0 ? "memory.mode=resident" : "memory.mode=streamed"}));
    const Problem& problem = trial.study().problem();
    const double mlups = trial.mlups(1);
    bench.add({name_of(problem.grid.cells) + ", " + format_bytes(problem.state_bytes()), mlups,
               "MLUPS", "resident", resident, resident > 0 ? 0.8 : 0, trial.describe()});
    resident = mlups;
  }
}

void voxels(Bench& bench) {
  const int rings = bench.scaled({500, 1, 1}).x;
  const ScratchFile car(".stl", car_mesh(rings));
  const Stopwatch watch;
  // The body fills most of the box.
  const Case study = tunnel_case(bench, car, 1.36, {"body.car.scale=3.5"});
  const Extent cells = study.problem().grid.cells;
  const Domain domain(bench.comm(), cells.z, false, 2);
  study.model->geometry->prepare(domain);
  const FieldSet& fields = study.problem().fields;
  for (const FieldId id : fields.of_kind(FieldKind::sparse)) fields[id].list(domain.stored());
  bench.add({.name = fmt::format("{} triangles on {}", format_count(Index{4} * rings * rings),
                                 name_of(cells)),
             .value = bench.comm().max(watch.seconds()),
             .unit = "s",
             .note = "from the file to the boundary links; the target is 30 s on 16 cores"});
}

}  // namespace spillway::bench
