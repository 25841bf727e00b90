#include <algorithm>

#include "sim/app/bench/benchmarks.hpp"

namespace spillway {
namespace {

struct Benchmark {
  const char* name;
  const char* what;
  void (*run)(bench::Bench&);
  bool by_default;
};

constexpr std::array benchmarks{
    Benchmark{"transfers", "copies over the link and within the device", bench::transfers, true},
    Benchmark{"flow", "resident flow at 512^3, beside the bandwidth limit", bench::flow, true},
    Benchmark{"walls", "the same in a closed box with a moving lid", bench::walls, true},
    Benchmark{"precisions", "resident flow in fixed16 and in FP64", bench::precisions, true},
    Benchmark{"heated", "resident flow that carries heat, beside flow alone", bench::heated, true},
    Benchmark{"warm-tenth",
              "the same with a tenth of the state on the device (50 GB of host memory)",
              bench::heated_budget, false},
    Benchmark{"tunnel", "a wind tunnel in fixed16, with forces and averages (30 GB)", bench::tunnel,
              false},
    Benchmark{"big-tunnel", "the same at 5 billion cells, streamed (115 GB of host memory)",
              bench::large_tunnel, false},
    Benchmark{"rock", "pores a second in a rock of 14 % porosity, beside an empty box", bench::rock,
              true},
    Benchmark{"settling", "the steps to a converged permeability, from rest and boosted",
              bench::settling, false},
    Benchmark{"conduction", "the time to a formation factor at 512^3 and 14 % porosity",
              bench::conduction, true},
    Benchmark{"big-scan", "the same at 2048^3 and 20 %, projected from a slab and a rod",
              bench::large_conduction, false},
    Benchmark{"voxels", "a million triangles on a billion cells", bench::voxels, false},
    Benchmark{"launches", "a small grid with plain launches, dependent launches and a graph",
              bench::launches, true},
    Benchmark{"cpu", "flow on the CPU back end, per core", bench::cpu, true},
    Benchmark{"heat", "resident heat at 1024^3, each kernel beside the limit", bench::heat, true},
    Benchmark{"layered", "heat with a diffusivity for each cell", bench::layered_heat, true},
    Benchmark{"ragged", "heat, waves and flow on rows of odd length", bench::ragged, false},
    Benchmark{"wave", "resident waves at 1024^3, each kernel beside the limit", bench::wave, true},
    Benchmark{"density", "the same with a density (22 GB)", bench::density, false},
    Benchmark{"cpml", "a model of 1024^3 with the CPML, beside sponges (21 GB)", bench::layers,
              false},
    Benchmark{"survey", "100 shots of 256^3 by the wall clock, beside one shot's stepping",
              bench::survey, false},
    Benchmark{"pde", "users' own equations, beside the built-in solvers and the limit",
              bench::equations, true},
    Benchmark{"pde-tenth", "those with a tenth of the state on the device (33 GB of host memory)",
              bench::equations_budget, false},
    Benchmark{"gas", "resident gas at 448^3, and its cost per unit of time", bench::gas, true},
    Benchmark{"gas-kinds", "gas with a scalar, viscosity and weno5", bench::gas_variants, false},
    Benchmark{"gas-tenth", "gas with a tenth of the state on the device (12 GB of host memory)",
              bench::gas_budget, false},
    Benchmark{"receivers", "a shot with 10,000 receivers, beside one with none", bench::receivers,
              false},
    Benchmark{"heat-tenth", "heat with a tenth of the state on the device (18 GB of host memory)",
              bench::heat_budget, false},
    Benchmark{"wave-tenth", "waves with a tenth of the state on the device (27 GB of host memory)",
              bench::wave_budget, false},
    Benchmark{"sweep", "streamed speed against pass length and budget (11 GB of host memory)",
              bench::sweep, false},
    Benchmark{"budget", "a tenth of the state on the device (45 GB of host memory)", bench::budget,
              false},
    Benchmark{"large", "a 100 GB flow, left on auto (70 GB of host memory)", bench::large, false},
    Benchmark{"shared", "the same with half of it on the host, and half on the device",
              bench::shared, false},
    Benchmark{"beyond", "a 168 GB flow on the device and the host (120 GB of host memory)",
              bench::beyond, false},
    Benchmark{"flat", "4096 x 4096 x 128 with 20 GiB on the device (90 GB of host memory)",
              bench::flat, false},
    Benchmark{"ranks", "a streamed and a resident flow, to compare one rank with two", bench::ranks,
              false},
    Benchmark{"behind", "512^3 with a checkpoint every 2,000 steps in the working directory",
              bench::behind, false},
    Benchmark{"spill", "a 16 GB flow, mostly on the disk of the working directory", bench::spill,
              false},
    Benchmark{"sizes", "speed across the edge of the card's memory (60 GB of host memory)",
              bench::sizes, false},
    Benchmark{"checkpoint", "a 5 GB checkpoint in the working directory, beside a plain write",
              bench::checkpoint, false},
};

}  // namespace

WordList benchmark_names() {
  WordList names;
  for (const Benchmark& benchmark : benchmarks) names.emplace_back(benchmark.name);
  return names;
}

std::string bench_help() {
  std::string text = "Benchmarks; those marked * run if none is named:\n";
  for (const Benchmark& b : benchmarks)
    text += fmt::format("  {} {:<12}{}\n", b.by_default ? '*' : ' ', b.name, b.what);
  return text;
}

void bench_command(const MpiCommunicator& comm, const BenchArguments& arguments) {
  const WordList known = benchmark_names();
  WordList chosen = arguments.names;
  for (const Benchmark& benchmark : benchmarks) {
    if (arguments.names.empty() && benchmark.by_default) chosen.emplace_back(benchmark.name);
  }
  for (const std::string& name : chosen) {
    if (std::ranges::count(known, name) == 0) {
      throw AgreedError(Exit::bad_input,
                        fmt::format("there is no benchmark '{}'; {}", name, suggest(name, known)));
    }
  }
  bench::Bench bench(comm, arguments);
  for (const std::string& name : chosen) {
    bench.start(name);
    benchmarks.at(std::ranges::find(known, name) - known.begin()).run(bench);
  }
  bench.finish();
}

}  // namespace spillway
