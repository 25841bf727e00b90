#include "sim/physics/heat/model.hpp"

#include "kernels/heat/drivers.hpp"
#include "sim/physics/common/steady_state.hpp"
#include "sim/physics/common/temperature_monitor.hpp"
#include "sim/physics/heat/assembly.hpp"
#include "sim/physics/heat/face_flows.hpp"
#include "sim/physics/heat/heat_deck.hpp"
#include "sim/physics/stencil/stencil_physics.hpp"

namespace spillway::heat {
namespace {

class Conduction final : public stencil::StencilPhysics {
 public:
  Conduction(Problem& problem, HeatDeck deck)
      : StencilPhysics(problem, deck.grid,
                       {deck.bounds, Box::whole(deck.grid.cells), deck.precision.fp64},
                       "temperature"),
        deck_(std::move(deck)) {
    problem.time_step = deck_.time_step;
  }

  [[nodiscard]] const HeatDeck& deck() const { return deck_; }
  [[nodiscard]] FieldId resistance() const { return resistance_; }

  PhysicsSpec add_step() {
    const Medium& medium = deck_.medium;
    const FieldId next = add_field("next", FieldKind::scratch);
    const FieldId faces = add_injections(
        {deck_.fixed.cells_per_plane(), deck_.fixed.end_cells()},
        [this](int z, auto& list) { deck_.fixed.add_injections(z, deck_.medium.fourier, list); });
    Stage stage{.reads_around = {scalar()}, .reads_own = {faces}, .writes = {next}};
    if (medium.has_resistance)
      stage.reads_around.push_back(resistance_ = add_field("resistance", FieldKind::constant));
    if (medium.has_heating)
      stage.reads_own.push_back(heating_ = add_field("heating", FieldKind::constant));

    PhysicsSpec spec{
        .radius = 1, .binding = {.sparse = faces}, .stages = {stage}, .swaps = {{scalar(), next}}};
    spec.binding.rings[stencil::current_ring] = scalar();
    spec.binding.rings[stencil::next_ring] = next;
    spec.binding.rings[resistance_ring] = resistance_;
    spec.binding.rings[heating_ring] = heating_;
    set_cost(spec, medium.has_resistance ? 0.75 : 0.84);
    if (can_fuse_steps(medium, setup_)) {
      problem_.cost.fused = {fused_steps(medium.has_resistance), medium.has_resistance ? 1.8 : 2.2,
                             longest_fused_column};
    }
    return spec;
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(
      [[maybe_unused]] Launcher* launcher) const override {
#ifdef SPILLWAY_CUDA
    if (launcher != nullptr) return gpu_kernels(deck_.medium, setup_, *launcher);
#endif
    return cpu_kernels(deck_.medium, setup_);
  }

  void write_constants(const FieldViews& views, PlaneRange planes) const override {
    // A diffusivity of zero gives an infinite resistance, and so no flux.
    if (resistance_)
      write_field(views[resistance_], planes, deck_.material.conductivity, [&](double k) {
        const double resistance = deck_.material.conductivities.most / std::abs(k);
        return setup_.fp64 || resistance < most_fp32_resistance ? resistance : HUGE_VAL;
      });
    if (heating_)
      write_field(views[heating_], planes, deck_.material.source,
                  [&](double rate) { return rate * deck_.time_step; });
  }

  void write_initial_state(const FieldViews& views, PlaneRange planes) const override {
    write_field(views[scalar()], planes, deck_.temperature,
                [&](double temperature) { return temperature - deck_.reference; });
  }

 private:
  template <class Convert>
  void write_field(const RingView& to, PlaneRange planes, const FieldFormula& field,
                   const Convert& convert) const {
    write_rows(to, planes, [&, mine = field](int y, int z, std::span<double> row) mutable {
      mine.fill_row(problem_.grid, y, z, row);
      std::ranges::transform(row, row.begin(), convert);
    });
  }

  HeatDeck deck_;
  FieldId resistance_, heating_;
};

// An FP32 state that holds the temperature less a reference. A checkpoint keeps the reference, and
// one that has none holds true temperatures.
class ReferenceTemperature final : public History {
 public:
  ReferenceTemperature(FieldId state, const HeatDeck& deck) : state_(state), deck_(deck) {}

  [[nodiscard]] Quantity true_temperature() const {
    const auto decode = [this](const CellRun& cells, std::byte* out) {
      stencil::with_real(deck_.shows_fp64, [&]<class Shown>(Shown) {
        const float* stored = cells.plane<float>(state_);
        std::transform(stored + cells.begin, stored + cells.end, reinterpret_cast<Shown*>(out),
                       [&](float value) { return static_cast<Shown>(value + deck_.reference); });
      });
    };
    return {{"temperature", 1, "K", deck_.shows_fp64 ? ValueType::f64 : ValueType::f32}, decode};
  }

  void save(std::vector<double>& values) const override {
    if (deck_.reference != 0) values.push_back(deck_.reference);
  }
  void restore(Index /*step*/, HistoryReader& values) override {
    shift_ = values.next(0) - deck_.reference;
  }

  void migrate(const FieldViews& views, PlaneRange planes) const override {
    for (int z = planes.begin; z < planes.end && shift_ != 0; ++z) {
      for (float& value : std::span(views[state_].plane<float>(z), deck_.grid.cells.area()))
        value = static_cast<float>(value + shift_);
    }
  }

 private:
  FieldId state_;
  const HeatDeck& deck_;
  double shift_ = 0;
};

}  // namespace

void build_model(const Deck& deck, Model& model) {
  if (!suits_stencil(deck)) return build_assembly(deck, model);
  const auto heat = std::make_shared<Conduction>(model.problem, HeatDeck(deck));
  const auto id = model.add_physics<stencil::Totals>(heat, heat->add_step());
  const auto offset = model.add<ReferenceTemperature>(heat->scalar(), heat->deck());
  const double reference = heat->deck().reference;
  model.quantities.push_back(reference == 0 ? heat->quantity("K") : offset->true_temperature());

  const auto cells = static_cast<double>(model.problem.grid.cells.volume());
  model.monitors.push_back(temperature_monitor(id, reference, heat->deck().span,
                                               [cells](const auto&) { return cells; }));
  add_face_flows(model, heat->deck(), heat->scalar(), heat->resistance());
  add_steady_state(deck, model, {}, 0);
  model.add_facts(heat->deck().facts());
}

}  // namespace spillway::heat
