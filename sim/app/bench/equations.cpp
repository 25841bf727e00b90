// Users' own equations.
#include "io/base/quantities.hpp"
#include "sim/app/bench/benchmarks.hpp"

namespace spillway::bench {
namespace {

// The spacing is 1 in all of these.
constexpr const char* written_heat = R"toml(
  run = { solver = "pde", steps = 1000000000, time_step = 0.15 }
  pde = { stepper = "euler" }
  boundary = { x = "fixed", y = "zero_gradient", z = "fixed" }
  field.u = { rate = "laplace(u)", initial = "2 + sin(y/7) * cos(z/5)" }
)toml";

constexpr const char* built_in_heat = R"toml(
  run = { solver = "heat", steps = 1000000000 }
  heat = { diffusivity = 1 }
  boundary = { x = { type = "fixed", value = 0 }, y = "insulated", z = { type = "fixed", value = 0 } }
  initial = { temperature = "2 + sin(y/7) * cos(z/5)" }
)toml";

// Its sponge is a product of one taper for each axis, as the built-in one is.
constexpr const char* written_wave = R"toml(
  run = { solver = "pde", steps = 1000000000, time_step = 0.1 }
  pde = { stepper = "euler", order = 8 }
  boundary = { x = "fixed", y = "fixed", z = "fixed" }
  field.c2 = { value = "(dt * (2.5 + 0.5 * sin(z/30)))^2" }
  field.old = { value = "p", initial = "2 + sin(y/7) * cos(z/5)" }
  [field.p]
  value = """p + (p - old + c2 * laplace(p)) * (1 - (max(16 - x, 0) / 64)^2) \
    * ((1 - (max(16 - y, 0) / 64)^2) * (1 - (max(16 - z, 0) / 64)^2))"""
  initial = "2 + sin(y/7) * cos(z/5)"
)toml";

constexpr const char* built_in_wave = R"toml(
  run = { solver = "wave", steps = 30000, time_step = 0.1 }
  wave = { speed = "2.5 + 0.5 * sin(z/30)", absorber = "sponge" }
  initial = { pressure = "2 + sin(y/7) * cos(z/5)" }
)toml";

constexpr const char* gray_scott = R"toml(
  run = { solver = "pde", steps = 1000000000, time_step = 1 }
  pde = { stepper = "euler" }
  field.u = { rate = "0.08*laplace(u) - u*v^2 + 0.03*(1 - u)", initial = "0.6 + 0.3*sin(y/7)" }
  field.v = { rate = "0.04*laplace(v) + u*v^2 - 0.085*v", initial = "0.2 + 0.1*cos(z/5)" }
)toml";

constexpr const char* maxwell = R"toml(
  run = { solver = "pde", steps = 1000000000, time_step = 0.5 }
  pde = { stepper = "leapfrog", sequence = [["ex", "ey", "ez"], ["hx", "hy", "hz"]] }
  boundary = { x = "fixed", y = "fixed", z = "fixed" }
  [field]
  ex = { at = "yz", rate = "ddy(hz) - ddz(hy)", initial = "sin(y/7) * sin(z/5)" }
  ey = { at = "xz", rate = "ddz(hx) - ddx(hz)", initial = "sin(z/5)" }
  ez = { at = "xy", rate = "ddx(hy) - ddy(hx)", initial = "sin(y/7)" }
  hx = { at = "x", rate = "ddz(ey) - ddy(ez)", initial = 1 }
  hy = { at = "y", rate = "ddx(ez) - ddz(ex)", initial = 1 }
  hz = { at = "z", rate = "ddy(ex) - ddx(ey)", initial = 1 }
)toml";

constexpr const char* elastic = R"toml(
  run = { solver = "pde", steps = 1000000000, time_step = 0.15 }
  [pde]
  order = 8
  stepper = "leapfrog"
  sequence = [["vx", "vy", "vz"], ["sxx", "syy", "szz", "sxy", "sxz", "syz"]]
  [field]
  rho = { value = "2.5 + 0.5 * sin(z/30)" }
  vx = { at = "x", rate = "(ddx(sxx) + ddy(sxy) + ddz(sxz)) / mean(rho)", initial = "sin(y/7)" }
  vy = { at = "y", rate = "(ddx(sxy) + ddy(syy) + ddz(syz)) / mean(rho)", initial = "cos(z/5)" }
  vz = { at = "z", rate = "(ddx(sxz) + ddy(syz) + ddz(szz)) / mean(rho)", initial = "sin(x/9)" }
  sxx = { rate = "3 * (ddx(vx) + ddy(vy) + ddz(vz)) + 5 * ddx(vx)", initial = "cos(x/9)" }
  syy = { rate = "3 * (ddx(vx) + ddy(vy) + ddz(vz)) + 5 * ddy(vy)", initial = "cos(y/7)" }
  szz = { rate = "3 * (ddx(vx) + ddy(vy) + ddz(vz)) + 5 * ddz(vz)", initial = "sin(z/5)" }
  sxy = { at = "xy", rate = "2.5 * (ddy(vx) + ddx(vy))", initial = 1 }
  sxz = { at = "xz", rate = "2.5 * (ddz(vx) + ddx(vz))", initial = 1 }
  syz = { at = "yz", rate = "2.5 * (ddz(vy) + ddy(vz))", initial = 1 }
)toml";

struct WrittenSystem {
  const char *name, *deck;
  double target;  // Of the limit.
  Extent streamed_cells;
};

constexpr std::array<WrittenSystem, 3> written_systems{
    {{"Gray-Scott", gray_scott, 0.8, {512, 512, 6144}},
     {"Maxwell", maxwell, 0.75, {512, 512, 3072}},
     {"elastic, order 8", elastic, 0.6, {512, 512, 3072}}}};

Case unit_case(const Bench& bench, const char* deck, Extent cells, WordList overrides = {}) {
  overrides.emplace_back("grid.spacing=1");
  return bench.make_case(deck, cells, std::move(overrides));
}

void beside_built_in(Bench& bench, const std::string& name, const char* written, Case built_in) {
  const Extent cells = built_in.problem().grid.cells;
  const double reference = bench.trial(std::move(built_in)).mlups();
  Trial trial = bench.trial(unit_case(bench, written, cells, {single_steps}));
  bench.add({name + ", " + name_of(cells), trial.mlups(), "MLUPS", "the built-in solver", reference,
             0.85, trial.describe()});
}

void beside_limit(Bench& bench, const std::string& name, Case study, double target) {
  Trial trial = bench.trial(std::move(study));
  const double limit = bench.limit_mlups(trial.study());
  bench.add({name, trial.mlups(), "MLUPS", "the limit", limit, target, trial.describe()});
}

}  // namespace

void equations(Bench& bench) {
  const Extent large = bench.scaled({1024, 1024, 1024}), cube = bench.scaled({512, 512, 512});
  beside_built_in(bench, "heat", written_heat,
                  unit_case(bench, built_in_heat, large, {single_steps}));
  const int sponge = std::max(1, large.x / 32), inner = large.x - 2 * sponge;
  beside_built_in(bench, "waves", written_wave,
                  unit_case(bench, built_in_wave, {inner, inner, inner},
                            {fmt::format("wave.absorbing_cells={}", sponge)}));
  for (const WrittenSystem& system : written_systems) {
    beside_limit(bench, fmt::format("{}, {}", system.name, name_of(cube)),
                 unit_case(bench, system.deck, cube, {single_steps}), system.target);
  }
  if (!bench.device().is_gpu()) return;
  beside_limit(bench, "heat, with fused steps", unit_case(bench, written_heat, large), 0);
  beside_limit(bench, "Gray-Scott, with fused steps", unit_case(bench, gray_scott, cube), 0);
}

void equations_budget(Bench& bench) {
  for (const WrittenSystem& system : written_systems) {
    const double resident =
        bench.trial(unit_case(bench, system.deck, bench.scaled({512, 512, 512}))).mlups();
    const Extent cells = bench.scaled(system.streamed_cells);
    const std::string budget = budget_for(unit_case(bench, system.deck, cells), 0.1);
    Trial trial = bench.trial(unit_case(bench, system.deck, cells, {budget}));
    bench.add(
        {fmt::format("{}, {}", system.name, format_bytes(trial.study().problem().state_bytes())),
         trial.mlups(), "MLUPS", "resident", resident, 0.8, trial.describe()});
  }
}

}  // namespace spillway::bench
