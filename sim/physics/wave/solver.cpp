#include "sim/physics/wave/solver.hpp"

#include "io/base/checksum.hpp"
#include "kernels/wave/drivers.hpp"
#include "sim/physics/stencil/stencil_solver.hpp"
#include "sim/physics/wave/receivers.hpp"
#include "sim/physics/wave/sources.hpp"
#include "sim/physics/wave/time_step.hpp"

namespace spillway::wave {
namespace {

using stencil::current_ring;

// With this many samples per wavelength, the stencil makes a wave 0.3 % too slow.
constexpr double fewest_points = 4;

double longest_wavelength(const std::vector<Source>& sources, double speed) {
  double longest = 0;
  for (const Source& s : sources) longest = std::max(longest, speed / s.wavelet.peak_frequency());
  return longest;
}

class Shot final : public stencil::StencilSolver {
 public:
  Shot(const Deck& deck, const Grid& model)
      : StencilSolver(deck["run"], "pressure", "Pa"),
        sources_(read_sources(deck["source"])),
        speed_(deck["wave"].allow({"speed", "absorbing_cells"})["speed"], model, {},
               Sign::positive),
        pressure_(deck["initial"].allow({"pressure"})["pressure"], model, 0),
        speeds_(speed_.range(model)),
        padded_(deck, model, longest_wavelength(sources_, speeds_.most)),
        injections_(spread(sources_, padded_)),
        limit_(stability_limit(padded_, speeds_.most)) {
    const Setting receivers = deck["receivers"].allow({"file", "interval"});
    const double time_step = choose_time_step(deck, limit_, speeds_.most);
    const double end_time = static_cast<double>(planned_steps(deck["run"], time_step)) * time_step;
    const ShotOutline outline{padded_,   sources_, injections_,    speeds_.most,
                              time_step, end_time, initial_peak(), setup_.fp64};
    check_shot(deck, outline);
    if (receivers) receivers_.emplace(deck, outline);

    setup_.bounds = padded_.bounds();
    setup_.monitored = padded_.inner();
    setup_.signals = {
        static_cast<int>(sources_.size()), [this](int source, Index step) {
          return sources_[source].wavelet(static_cast<double>(step) * problem_.time_step);
        }};
    define_problem(padded_.grid(),
                   {.radius = reach,
                    .rings = {ring("pressure", FieldKind::state), ring("previous", FieldKind::state),
                              ring("courant", FieldKind::constant)},
                    .levels = {{.reads_around = {current_ring},
                                .reads_own = {previous_ring, courant_ring},
                                .writes = {previous_ring}}},
                    .swap = {{current_ring, previous_ring}}},
                   time_step);
    problem_.shown = padded_.inner();
    problem_.share_of_limit = 0.9;
    count_side_bytes();
  }

  [[nodiscard]] std::vector<Fact> facts() const override {
    std::vector<Fact> facts = padded_.facts();
    facts.push_back({"wave speed", stencil::describe(speeds_)});
    facts.push_back({"stability", fmt::format("the time step is {:.2g} of the limit of {:.6g}",
                                              problem_.time_step / limit_, limit_)});
    if (!sources_.empty()) {
      facts.push_back(
          {"resolution", fmt::format("{:.3g} points per wavelength at a frequency of {:.4g}",
                                     points_per_wavelength(), highest_frequency())});
    }
    if (receivers_) facts.push_back(receivers_->fact());
    return facts;
  }

  [[nodiscard]] WordList warnings() const override {
    WordList warnings = receivers_ ? receivers_->warnings() : WordList{};
    if (!sources_.empty() && points_per_wavelength() < fewest_points) {
      warnings.push_back(fmt::format(
          "the grid has only {:.2g} points per wavelength at a speed of {:.6g} and a frequency of "
          "{:.4g}, "
          "so waves will disperse. Keep {} or more: use a spacing of {:.3g} or a lower frequency",
          points_per_wavelength(), speeds_.least, highest_frequency(), fewest_points,
          speeds_.least / highest_frequency() / fewest_points));
    }
    return warnings;
  }

  [[nodiscard]] Overhead overhead(int /*planes*/) const override {
    Overhead overhead = receivers_ ? receivers_->overhead() : Overhead{};
    for (const Source& source : sources_) {
      overhead.host_bytes += std::ssize(source.wavelet.samples()) * Index{sizeof(double)};
    }
    return overhead;
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
    const Medium medium = padded_.medium(speeds_.most, problem_.time_step);
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(medium, setup_, *launcher);
#endif
    return cpu_kernels(medium, setup_);
  }

  // The speeds on the model's faces go on through the sponge.
  void write_constants(const Rings& rings, PlaneRange planes) const override {
    const double scale = problem_.time_step / problem_.grid.spacing[0];
    write_rows(rings[courant_ring], planes,
               [&, speed = speed_](int y, int z, std::span<double> row) mutable {
                 const std::span inner = fill_inner(speed, y, z, row);
                 for (double& value : inner) value = (value * scale) * (value * scale);
                 std::fill(row.data(), inner.data(), inner.front());
                 std::fill(inner.data() + inner.size(), row.data() + row.size(), inner.back());
               });
  }

  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    const auto is_free_to_move = [&](int axis, int i) {
      const Box& box = padded_.inner();
      return i >= box.low.at(axis) && i < box.high.at(axis) && !padded_.is_held_at_zero(axis, i);
    };
    write_rows(rings[current_ring], planes,
               [&, pressure = pressure_](int y, int z, std::span<double> row) mutable {
                 std::ranges::fill(row, 0);
                 if (is_free_to_move(1, y) && is_free_to_move(2, z))
                   fill_inner(pressure, y, z, row);
                 if (padded_.is_held_at_zero(0, 0)) row.front() = row.back() = 0;
               });
    const Index row_bytes = rings[current_ring].plane_bytes / problem_.grid.cells.y;
    for_rows(problem_.grid.cells.y, planes, [&]() -> RowWorker {
      return [&](int y, int z) {
        std::copy_n(rings[current_ring].plane(z) + y * row_bytes, row_bytes,
                    rings[previous_ring].plane(z) + y * row_bytes);
      };
    });
  }

  [[nodiscard]] std::vector<Tap> probe_taps(int axis, double at) const override {
    return padded_.taps(axis, at);
  }

  [[nodiscard]] WordList monitor_columns() const override {
    return {"rms_pressure", "peak_pressure"};
  }

  [[nodiscard]] std::vector<double> monitor_row(std::span<const std::byte> sums) const override {
    const stencil::Totals total = totals_of(sums);
    return {std::sqrt(total.squares / static_cast<double>(padded_.model().cells.volume())),
            std::max(std::abs(total.least), std::abs(total.most))};
  }

  std::vector<std::unique_ptr<Observer>> observers(const ObserverContext& context) override {
    std::vector<std::unique_ptr<Observer>> all;
    if (receivers_) all.push_back(receivers_->observer(context, setup_.fp64));
    return all;
  }

  [[nodiscard]] std::vector<double> history() const override {
    std::vector<double> history{fingerprint()};
    if (receivers_) receivers_->save(history);
    return history;
  }

  void restore(std::span<const double> history) override {
    if (history.empty() || history.front() != fingerprint()) {
      throw AgreedError(
          Exit::bad_input,
          "cannot resume, since receivers.file or a source's wavelet file has changed. "
          "Restore it, or start anew with --overwrite or another --output");
    }
    if (receivers_) receivers_->restore(history.subspan(1));
  }

  std::vector<Fact> report(Index /*step*/, Json& /*results*/) const override {
    return receivers_ ? receivers_->inspect_traces() : std::vector<Fact>{};
  }

  void write_files(const std::filesystem::path& folder, Index /*step*/) const override {
    if (!receivers_) return;
    receivers_->write(folder / "traces.sgy",
                      sources_.empty() ? Point{} : sources_.front().position);
  }

 private:
  void add_injections(int z, std::vector<stencil::Injection>& list) const override {
    const auto in_plane =
        std::ranges::equal_range(injections_, z, {}, [](const auto& i) { return i.cell.z; });
    list.insert(list.end(), in_plane.begin(), in_plane.end());
  }

  // A few samples give its size, unless they miss a narrow pulse. Then all are read.
  [[nodiscard]] double initial_peak() {
    constexpr double faint = 1e-20;
    double peak = 0;
    sample_cells(padded_.model(),
                 [&](const Point& at) { peak = std::max(peak, std::abs(pressure_(at))); });
    if (peak > faint) return peak;
    const ValueRange range = pressure_.range(padded_.model());
    return std::max(std::abs(range.least), std::abs(range.most));
  }

  // Ghost planes of a periodic axis repeat the sources, once for each time they wrap.
  void count_side_bytes() {
    const Index bytes = std::ssize(injections_) * Index{sizeof(stencil::Injection)};
    problem_.side_bytes_extra = bytes + (receivers_ ? receivers_->device_bytes() : 0);
    if (problem_.periodic[2])
      problem_.side_bytes_per_plane = divide_up<Index>(bytes, problem_.grid.cells.z);
  }

  // Fills the model's part of a padded row from the nearest row of the model, and returns it.
  std::span<double> fill_inner(FieldFormula& field, int y, int z, std::span<double> row) const {
    const std::span inner = row.subspan(padded_.inner().low[0], padded_.model().cells.x);
    field.fill_row(padded_.model(), padded_.model_index(1, y), padded_.model_index(2, z), inner);
    return inner;
  }

  [[nodiscard]] double highest_frequency() const {
    double highest = 0;
    for (const Source& s : sources_) highest = std::max(highest, s.wavelet.highest_frequency());
    return highest;
  }

  [[nodiscard]] double points_per_wavelength() const {
    double widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!padded_.is_flat(axis)) widest = std::max(widest, problem_.grid.spacing.at(axis));
    }
    return speeds_.least / highest_frequency() / widest;
  }

  // Of the input files that leave no mark on the constant ring. It fits a double exactly.
  [[nodiscard]] double fingerprint() const {
    std::vector<Checksum> sums{receivers_ ? checksum(receivers_->positions()) : 0};
    for (const Source& source : sources_) sums.push_back(checksum(source.wavelet.samples()));
    return static_cast<double>(checksum(sums) >> 11);
  }

  std::vector<Source> sources_;
  FieldFormula speed_, pressure_;
  ValueRange speeds_;
  PaddedGrid padded_;
  std::vector<stencil::Injection> injections_;
  double limit_;
  std::optional<Receivers> receivers_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const Deck& deck) {
  return std::make_unique<Shot>(deck, read_model_grid(deck["grid"]));
}

}  // namespace spillway::wave
