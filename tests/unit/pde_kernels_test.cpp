// The generated GPU kernels, with no GPU: NVRTC compiles them, and the CPU runs them.
#include <dlfcn.h>

#include <bit>
#include <random>

#include "io/base/file.hpp"
#include "kernels/pde/drivers.hpp"
#include "kernels/pde/gpu_source.hpp"
#include "sim/device/kernel_cache.hpp"
#include "sim/device/nvrtc.hpp"
#include "sim/execute/simulation.hpp"
#include "sim/physics/pde/equations.hpp"
#include "sim/store/stores.hpp"
#include "tests/catch.hpp"

namespace spillway::pde {
namespace {

namespace fs = std::filesystem;

constexpr int h100_shared_bytes = 227 << 10;

// Staggered fields, mixed derivatives, faces of every kind, and values that depend on x, y, z and
// t.
constexpr const char* closed_box = R"toml(
  run = { time_step = 0.01 }
  grid = { cells = [72, 19, 9], spacing = [0.1, 0.2, 0.3] }
  pde = { order = 4, stepper = "euler" }
  [boundary]
  x = { type = "fixed", value = "y + z * t" }
  y_min = "zero_gradient"
  y_max = { type = "fixed", value = "sin(x + t)" }
  z = { type = "fixed", value = "x * y" }
  [field.u]
  rate = "laplace(u) + ddx(ddy(u)) + ddx(mean(v[0, 0, 0.5])) + u[-3, 1, -2] * tanh(k) + exp(x*z - t)"
  [field.v]
  at = "xz"
  rate = "d2z(v) + d2x(v) + ddx(ddz(u)) / (2 + cos(v)) + y"
  [field.k]
  value = "x"
)toml";

constexpr const char* star = R"toml(
  run = { time_step = 0.01 }
  grid = { cells = [64, 29, 8], spacing = 1 }
  pde = { stepper = "euler" }
  field.u = { rate = "laplace(u) - u * k[0, 1, 0] + x * t + z" }
  field.k = { value = "1" }
  [boundary]
  x = { type = "fixed", value = "y + z * t" }
  y = "zero_gradient"
  z = { type = "fixed", value = "x" }
)toml";

struct TemporaryFolder {
  fs::path path = fs::temp_directory_path() / fmt::format("kernels{}", std::random_device()());

  TemporaryFolder() { fs::create_directories(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { fs::remove_all(path); }
};

class HostKernel final : public CompiledKernel {
 public:
  HostKernel(const fs::path& library, KernelSource source)
      : source_(std::move(source)), library_(dlopen(library.c_str(), RTLD_NOW)) {}

  [[nodiscard]] int wave() const override { return 7; }
  void launch(Index blocks, const void* argument) const override {
    using Run = bool (*)(Index, int, int, const void*);
    REQUIRE(library_ != nullptr);
    REQUIRE(reinterpret_cast<Run>(dlsym(library_, "run_blocks"))(blocks, source_.threads,
                                                                 source_.shared_bytes, argument));
  }

 private:
  KernelSource source_;
  void* library_;
};

class HostCompiler final : public KernelCompiler {
 public:
  explicit HostCompiler(int shared_bytes) : shared_bytes_(shared_bytes) {}

  [[nodiscard]] int most_shared_bytes() const override { return shared_bytes_; }

  std::vector<std::unique_ptr<CompiledKernel>> compile(std::span<const KernelSource> sources,
                                                       std::span<const SourceFile>) override {
    const fs::path root = fs::path(SPILLWAY_FUZZ_CASES) / "../../..";
    std::vector<std::unique_ptr<CompiledKernel>> kernels;
    for (const KernelSource& source : sources) {
      const fs::path library = folder_.path / fmt::format("{}.so", kernels.size());
      const std::string command = fmt::format(
          "c++ -std=c++20 -w -ffp-contract=off -fno-strict-aliasing -shared -fPIC -Wl,-Bsymbolic "
          "-fno-gnu-unique -I'{}' -include tests/gpu/host_cuda.hpp -x c++ - -o '{}'",
          root.string(), library.string());
      std::FILE* pipe = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor)
      std::fputs(source.text.c_str(), pipe);
      REQUIRE(pclose(pipe) == 0);
      kernels.push_back(std::make_unique<HostKernel>(library, source));
    }
    return kernels;
  }

 private:
  TemporaryFolder folder_;
  int shared_bytes_;
};

// Rings of random values, with room for ghosts.
class RandomRings {
 public:
  static constexpr int ghosts = 8;

  RandomRings(const Problem& problem, const Binding& binding) {
    std::mt19937 random(5);
    std::uniform_real_distribution<float> value(0.5, 1);
    const int slots = problem.grid.cells.z + 2 * ghosts;
    for (int i = 0; i < max_rings; ++i) {
      if (!binding.rings[i]) continue;
      const Index bytes = problem.plane_bytes(binding.rings[i]);
      // Two of these floats make an ordinary double too.
      values[i].resize(slots * bytes / 4);
      for (std::uint32_t& own : values[i]) own = std::bit_cast<std::uint32_t>(value(random));
      rings[i] = {reinterpret_cast<std::byte*>(values[i].data()), bytes, slots, 3};
    }
  }

  [[nodiscard]] bool has_planes_of(const RandomRings& other, int ring, PlaneRange planes) const {
    for (int z = planes.begin; z < planes.end; ++z) {
      if (std::memcmp(rings[ring].plane(z), other.rings[ring].plane(z), rings[ring].plane_bytes) !=
          0)
        return false;
    }
    return true;
  }

  std::array<std::vector<std::uint32_t>, max_rings> values;
  Rings rings;
  FaultKey fault = no_fault;
};

struct Subject {
  Deck deck;
  Equations equations{deck};
  Problem problem;
  PhysicsSpec spec = equations.describe(problem);

  Subject(const char* text, const WordList& overrides)
      : deck(Deck::parse(text, "test", overrides)) {}

  [[nodiscard]] RandomRings rings() const { return {problem, spec.binding}; }
};

void advance(Kernels& kernels, RandomRings& on, PlaneRange planes, int step, int steps = 1) {
  kernels.advance({.rings = on.rings,
                   .planes = planes,
                   .step = step,
                   .fault = {&on.fault, step},
                   .steps = steps});
}

void require_bits_of_cpu(const char* text, const WordList& overrides, int shared_bytes) {
  const Subject subject(text, overrides);
  const Scheme& scheme = subject.equations.scheme();
  HostCompiler compiler(shared_bytes);
  const auto cpu = cpu_kernels(scheme), gpu = gpu_kernels(scheme, compiler, {});
  const PlaneRange all = PlaneRange{0, scheme.cells.z}.widened(scheme.is_periodic_in_z ? 2 : 0);
  for (const bool is_spoilt : {false, true}) {
    const auto start = [&] {
      RandomRings rings = subject.rings();
      if (is_spoilt) rings.rings[0].plane<float>(4)[2 * scheme.cells.x + 11] = NAN;
      return rings;
    };
    RandomRings expected = start();
    advance(*cpu, expected, all, 7);
    for (int tile = 0; tile < std::ssize(gpu->tiles()); ++tile) {
      RandomRings found = start();
      gpu->use_tile(tile);
      advance(*gpu, found, all, 7);
      REQUIRE(found.fault == expected.fault);
      REQUIRE((is_spoilt || found.values == expected.values));
    }
    if (gpu->fused_steps() == 1) continue;

    RandomRings found = start();
    const PlaneRange last = all.within({0, scheme.cells.z});
    for (int step = 8; step <= 9; ++step) {
      std::swap(expected.rings[0], expected.rings[1]);
      advance(*cpu, expected, all.within(last.widened(9 - step)), step);
    }
    advance(*gpu, found, last, 9, 3);
    REQUIRE(fault_step(found.fault) == fault_step(expected.fault));
    REQUIRE((is_spoilt || found.has_planes_of(expected, 1, last)));
  }
}

std::string state_after(int steps, const Model& model, const ModelKernels& kernels,
                        const Sweep& sweep) {
  const MpiCommunicator comm;
  const auto device = open_cpu();
  const Problem& problem = model.problem;
  const Domain domain(comm, problem.grid.cells.z, true, sweep.ghosts(problem.step));
  Simulation simulation(model, domain, *device, kernels, {sweep}, {});
  simulation.start_afresh();
  while (simulation.step() < steps) REQUIRE(!simulation.advance(steps, sweep.depth));
  std::string state;
  simulation.state().read(domain.owned(), [&](const FieldViews& views, PlaneRange planes) {
    const RingView ring = views[problem.fields.of_kind(FieldKind::state).front()];
    for (int z = planes.begin; z < planes.end; ++z)
      state.append(ring.plane<char>(z), ring.plane_bytes);
  });
  return state;
}

std::vector<KernelSource> sources_of(const Subject& subject, int shared_bytes) {
  const Scheme& scheme = subject.equations.scheme();
  std::vector sources{
      source_of(scheme, scheme.levels[0], shapes_for(scheme, scheme.levels[0], shared_bytes)[0])};
  if (const auto fused = fused_shape(scheme))
    sources.push_back(source_of(scheme, scheme.levels[0], *fused));
  return sources;
}

}  // namespace

TEST_CASE("Marching kernels give the CPU's bits and faults") {
  require_bits_of_cpu(closed_box, {}, h100_shared_bytes);
  require_bits_of_cpu(closed_box, {"boundary={}", "grid.cells=[37,3,5]", "run.precision=fp64"},
                      64 << 10);
}

TEST_CASE("Plain kernels give the CPU's bits and faults") {
  require_bits_of_cpu(closed_box, {}, 0);
}

TEST_CASE("Fused kernels give the bits of three single steps") {
  REQUIRE(fused_shape(Subject(star, {}).equations.scheme()));
  require_bits_of_cpu(star, {}, h100_shared_bytes);
  require_bits_of_cpu(star, {"boundary={}", "field.u.rate=laplace(u) + y*z"}, h100_shared_bytes);
}

TEST_CASE("Fused kernels keep those bits in a pass that wraps round") {
  const Deck deck =
      Deck::parse(star, "test",
                  {"boundary={}", "grid.cells=[8,3,37]", "field.k.value=1+sin(z)",
                   "field.u.rate=laplace(u) - u*k[0,0,1] + z*t", "field.u.initial=x*z"});
  Model model;
  const auto equations = std::make_shared<Equations>(deck);
  model.add_physics<double>(equations, equations->describe(model.problem));
  HostCompiler compiler(h100_shared_bytes);
  ModelKernels generated;
  generated.push_back(gpu_kernels(equations->scheme(), compiler, {}));
  REQUIRE(generated.front()->fused_steps() == 3);

  const Sweep fused{.store = stores_to_try("streamed", {}).front(),
                    .slab = 5,
                    .depth = 12,
                    .fused_steps = 3,
                    .wraps = true};
  const Sweep single{.store = stores_to_try("resident", {}).front(), .slab = 37, .depth = 2};
  for (const int steps : {4, 19})
    CHECK(state_after(steps, model, generated, fused) ==
          state_after(steps, model, model.kernels(nullptr), single));
}

TEST_CASE("No name from a deck reaches the generated source") {
  const Subject subject(star, {"field.u.rate=laplace(u) * telltale", "field.telltale.value=x"});
  for (const KernelSource& source : sources_of(subject, h100_shared_bytes))
    REQUIRE(source.text.find("telltale") == std::string::npos);
}

TEST_CASE("NVRTC compiles every kind of kernel, and the cache mends itself") {
  if (!has_nvrtc()) {
    WARN("Skipped: NVRTC is not installed");
    return;
  }
  const TemporaryFolder cache;
  setenv("SPILLWAY_KERNEL_CACHE", cache.path.c_str(), 1);
  REQUIRE(compile_or_recall(sources_of(Subject(closed_box, {}), 0), kernel_headers(), 75)[0]
              .starts_with("\177ELF"));
  const std::vector sources = sources_of(Subject(star, {}), h100_shared_bytes);
  const WordList codes = compile_or_recall(sources, kernel_headers(), 90);
  const std::vector files = folder_entries(cache.path);
  REQUIRE(files.size() == 3);

  const auto written = [&] {
    std::vector<fs::file_time_type> times(files.size());
    std::ranges::transform(files, times.begin(),
                           [](auto& file) { return fs::last_write_time(file); });
    return times;
  };
  const std::vector before = written();
  const double first_filling = seconds_filling_kernel_cache();
  REQUIRE(first_filling > 0);
  REQUIRE(compile_or_recall(sources, kernel_headers(), 90) == codes);
  REQUIRE(written() == before);
  REQUIRE(seconds_filling_kernel_cache() == first_filling);
  for (const fs::path& file : files) fs::resize_file(file, 100);
  REQUIRE(compile_or_recall({sources.data(), 1}, kernel_headers(), 90)[0].size() ==
          codes[0].size());

  // Where nothing can be kept, every run has to compile.
  const double filling = seconds_filling_kernel_cache();
  setenv("SPILLWAY_KERNEL_CACHE", (files[0] / "below a file").c_str(), 1);
  REQUIRE(compile_or_recall({sources.data(), 1}, kernel_headers(), 90)[0].size() ==
          codes[0].size());
  REQUIRE(seconds_filling_kernel_cache() == filling);
  unsetenv("SPILLWAY_KERNEL_CACHE");
}

}  // namespace spillway::pde
