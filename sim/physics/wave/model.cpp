#include "sim/physics/wave/model.hpp"

#include "io/base/checksum.hpp"
#include "kernels/wave/drivers.hpp"
#include "sim/physics/stencil/stencil_physics.hpp"
#include "sim/physics/wave/receivers.hpp"

namespace spillway::wave {
namespace {

class Acoustics final : public stencil::StencilPhysics {
 public:
  Acoustics(Problem& problem, Shot shot)
      : StencilPhysics(problem, shot.padded.grid(),
                       {shot.padded.bounds(), shot.padded.inner(), shot.fp64}, "pressure"),
        shot_(std::move(shot)),
        previous_(add_field("previous", FieldKind::state)),
        courant_(add_field("courant", FieldKind::constant)) {
    problem.time_step = shot_.time_step;
    problem.shown = shot_.padded.inner();
    setup_.signals = {
        static_cast<int>(shot_.sources.size()), [this](int source, Index step) {
          return shot_.sources[source].wavelet(static_cast<double>(step) * shot_.time_step);
        }};
  }

  [[nodiscard]] const Shot& shot() const { return shot_; }

  PhysicsSpec add_step() {
    // Ghost planes of a periodic axis repeat the sources, once for each time they wrap.
    const Index count = std::ssize(shot_.injections);
    const Index per_plane =
        problem_.periodic[2] ? divide_up<Index>(count, problem_.grid.cells.z) : 0;
    const FieldId sources = add_injections({per_plane, count}, [this](int z, auto& list) {
      const auto in_plane =
          std::ranges::equal_range(shot_.injections, z, {}, [](const auto& i) { return i.cell.z; });
      list.assign(in_plane.begin(), in_plane.end());
    });
    PhysicsSpec spec{.radius = reach,
                     .binding = {.sparse = sources},
                     .stages = {{.reads_around = {scalar()},
                                 .reads_own = {previous_, courant_, sources},
                                 .writes = {previous_}}},
                     .swaps = {{scalar(), previous_}}};
    spec.binding.rings[stencil::current_ring] = scalar();
    spec.binding.rings[previous_ring] = previous_;
    spec.binding.rings[courant_ring] = courant_;
    set_cost(spec, 0.9);
    return spec;
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
    const Medium medium = shot_.padded.medium(shot_.speeds.most, problem_.time_step);
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(medium, setup_, *launcher);
#endif
    return cpu_kernels(medium, setup_);
  }

  // The speeds on the model's faces go on through the sponge.
  void write_constants(const FieldViews& views, PlaneRange planes) const override {
    const double scale = problem_.time_step / problem_.grid.spacing[0];
    write_rows(views[courant_], planes,
               [&, speed = shot_.speed](int y, int z, std::span<double> row) mutable {
                 const std::span inner = fill_inner(speed, y, z, row);
                 for (double& value : inner) value = (value * scale) * (value * scale);
                 std::fill(row.data(), inner.data(), inner.front());
                 std::fill(inner.data() + inner.size(), row.data() + row.size(), inner.back());
               });
  }

  void write_initial_state(const FieldViews& views, PlaneRange planes) const override {
    const auto is_free_to_move = [&](int axis, int i) {
      const Box& box = shot_.padded.inner();
      return i >= box.low.at(axis) && i < box.high.at(axis) &&
             !shot_.padded.is_held_at_zero(axis, i);
    };
    write_rows(views[scalar()], planes,
               [&, pressure = shot_.pressure](int y, int z, std::span<double> row) mutable {
                 std::ranges::fill(row, 0);
                 if (is_free_to_move(1, y) && is_free_to_move(2, z))
                   fill_inner(pressure, y, z, row);
                 if (shot_.padded.is_held_at_zero(0, 0)) row.front() = row.back() = 0;
               });
    const Index row_bytes = views[scalar()].plane_bytes / problem_.grid.cells.y;
    for_rows(problem_.grid.cells.y, planes, [&]() -> RowWorker {
      return [&](int y, int z) {
        std::copy_n(views[scalar()].plane(z) + y * row_bytes, row_bytes,
                    views[previous_].plane(z) + y * row_bytes);
      };
    });
  }

 private:
  // Fills the model's part of a padded row from the nearest row of the model, and returns it.
  std::span<double> fill_inner(FieldFormula& field, int y, int z, std::span<double> row) const {
    const std::span inner = row.subspan(shot_.padded.inner().low[0], shot_.padded.model().cells.x);
    field.fill_row(shot_.padded.model(), shot_.padded.model_index(1, y),
                   shot_.padded.model_index(2, z), inner);
    return inner;
  }

  Shot shot_;
  FieldId previous_, courant_;
};

// A checksum of the receivers and the wavelets. It is all that the checkpoints of the first release
// know of those files.
class ShotFingerprint final : public History {
 public:
  ShotFingerprint(const Shot& shot, const Receivers* receivers) {
    std::vector<Checksum> sums{receivers != nullptr ? checksum(receivers->positions()) : 0};
    for (const Source& source : shot.sources) sums.push_back(checksum(source.wavelet.samples()));
    value_ = static_cast<double>(checksum(sums) >> 11);  // It fits a double exactly.
  }

  void save(std::vector<double>& values) const override { values.push_back(value_); }
  void restore(Index /*step*/, HistoryReader& values) override {
    if (values.next(value_) == value_) return;
    throw bad_input(
        "cannot resume, since receivers.file or a source's wavelet file has changed. "
        "Restore it, or start anew with --overwrite or another --output");
  }

 private:
  double value_;
};

}  // namespace

void build_model(const Deck& deck, Model& model) {
  deck.set_axes({});
  const auto waves =
      std::make_shared<Acoustics>(model.problem, Shot(deck, read_model_grid(deck["grid"])));
  const auto id = model.add_physics<stencil::Totals>(waves, waves->add_step());
  const Shot& shot = waves->shot();
  model.add_facts(shot.facts());
  for (const Source& source : shot.sources)
    model.overhead.host_bytes += std::ssize(source.wavelet.samples()) * Index{sizeof(double)};

  model.quantities.push_back(waves->quantity("Pa"));
  model.probe_taps = [&shot](int axis, double at) { return shot.padded.taps(axis, at); };
  const auto cells = static_cast<double>(shot.padded.model().cells.volume());
  model.monitors.push_back(
      monitor_of_sums(id, {"rms_pressure", "peak_pressure"}, [waves, cells](auto planes) {
        const stencil::Totals total = waves->totals_of(planes);
        return std::vector<double>{std::sqrt(total.squares / cells),
                                   std::max(std::abs(total.least), std::abs(total.most))};
      }));

  const auto receivers =
      deck["receivers"] ? model.add<Receivers>(deck, shot, waves->scalar()) : nullptr;
  if (receivers) receivers->describe_to(model);
  // Checkpoints hold it ahead of the traces.
  model.histories.insert(model.histories.begin(),
                         std::make_shared<ShotFingerprint>(shot, receivers.get()));
}

}  // namespace spillway::wave
