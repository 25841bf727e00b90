#include "sim/physics/thermal/thermal.hpp"

#include <numeric>

namespace spillway::thermal {
namespace {

int count_of(std::initializer_list<int> components) { return std::max(components) + 1; }

}  // namespace

Thermal::Thermal(const ThermalDeck& deck, const lbm::LinkWalls& walls, bool fp64, Problem& problem)
    : deck_(&deck),
      walls_(walls),
      time_step_(problem.time_step),
      setup_{.fp64 = fp64 || deck.is_varied(), .placing = placing_of(deck.grid)} {
  const lbm::Lattice& lattice = walls.lattice();
  const Material& material = deck.material;
  Medium& medium = setup_.medium;
  medium.cells = deck.grid.cells;
  for (int a = 0; a < 3; ++a) {
    medium.periodic[a] = lattice.faces[a][0] == lbm::Face::periodic;
    medium.fourier[a] = material.conductivities.most / material.capacities.most * time_step_ /
                        std::pow(deck.grid.spacing[a], 2);
    medium.force[a] = lattice.fluid32.force[a];
  }
  medium.unit = lattice.quanta.momentum;
  // It lasts while a flow crosses the box about five times.
  medium.excess_kept =
      1 - 1 / (100.0 * std::max({medium.cells.x, medium.cells.y, medium.cells.z, 200}));
  medium.buoyancy = lattice.buoyancy;
  if (deck.has_flow) setup_.flow = lattice.precision;
  for (const HeatCondition* condition : deck.conditions.all()) {
    if (condition->timed >= 0)
      setup_.contacts.push_back(
          {condition->value->compiled(), condition->is_temperature() ? -deck.reference : 0});
  }
  if (material.source.is_timed())
    setup_.sources.push_back({material.source.compiled(), time_step_});
  if (material.power_density.is_timed())
    setup_.sources.push_back({material.power_density.compiled(),
                              time_step_ / material.capacities.most, CellFaces::no_body, true});
  choose_components();
  add_fields(problem.fields);
}

void Thermal::choose_components() {
  Components& at = setup_.medium.at;
  int count = 1;
  if (deck_->has_flow && walls_.lattice().fluid64.eddy > 0) at.eddy = count++;
  if (deck_->hastens_solids()) at.change = count++;
  if (deck_->has_flow && walls_.lattice().has_mask) at.excess = count++;

  const auto has_power = [&](bool is_timed) {
    return std::ranges::any_of(deck_->conditions.conductors, [&](const auto& c) {
      return c && c->power && c->power->is_timed() == is_timed;
    });
  };
  // Of a source that does not depend on time, if it is the same everywhere.
  const auto even_part = [](FieldFormula source) {
    return source.is_timed() ? 0 : (source.is_constant() ? source({}) : NAN);
  };
  const Material& material = deck_->material;
  const double power = even_part(material.power_density);
  const double heating =
      time_step_ * (even_part(material.source) + power / material.capacities.most);
  count = 0;
  if (deck_->is_varied()) at.resistance = count++, at.lightness = count++;
  if (std::isnan(heating) || has_power(false) ||
      (power != 0 && material.capacities.least < material.capacities.most)) {
    at.heating = count++;
  } else {
    setup_.medium.heating = heating;
  }
  if (has_power(true)) at.owner = count;
}

void Thermal::add_fields(FieldSet& fields) {
  const Components& at = setup_.medium.at;
  const ValueType type = setup_.fp64 ? ValueType::f64 : ValueType::f32;
  fields_.temperature = fields.add(
      {"temperature", FieldKind::state, count_of({0, at.eddy, at.change, at.excess}), type});
  fields_.next = fields.add(
      {"next_temperature", FieldKind::scratch, count_of({0, at.eddy, at.change, at.excess}), type});
  fields_.kinds = fields.add({"thermal_kinds", FieldKind::constant, 1, ValueType::u8});
  if (const int count = count_of({at.lightness, at.heating, at.owner}); count > 0)
    fields_.materials = fields.add({"materials", FieldKind::constant, count, ValueType::f32});
  fields_.contacts =
      fields.add_sparse<Contact>("contacts", most_contacts(), [this](PlaneRange stored) {
        const Extent n = deck_->grid.cells;
        std::vector<std::vector<Contact>> planes(stored.size());
        for_rows(1, stored, [&]() -> RowWorker {
          return [&, faces = cell_faces(), kinds = std::vector<Kind>(n.x)](int, int z) mutable {
            for (int y = 0; y < n.y; ++y) faces.describe(y, z, kinds, planes[z - stored.begin]);
          };
        });
        return planes;
      });
}

SparseLimit Thermal::most_contacts() const {
  const Extent n = deck_->grid.cells;
  std::array<Index, 6> touches{};
  for (std::size_t i = 0; const lbm::Condition& condition : walls_.patches().all()) {
    if (deck_->conditions.faces[i++].touch) touches.at(condition.face) = 1;
  }
  SparseLimit most{.per_plane = (touches[0] + touches[1]) * n.y + (touches[2] + touches[3]) * n.x,
                   .by_plane = walls_.obstacles().likely_boundary_cells()};
  // Ghost planes of a periodic grid may repeat a body many times.
  if (setup_.medium.periodic[2])
    most.per_plane +=
        divide_up<Index>(std::reduce(most.by_plane.begin(), most.by_plane.end()), n.z);
  most.by_plane.front() += touches[4] * n.area();
  most.by_plane.back() += touches[5] * n.area();
  most.besides = std::reduce(most.by_plane.begin(), most.by_plane.end());
  return most;
}

void Thermal::add_to(Model& model, const std::shared_ptr<Thermal>& heat, FieldId flow,
                     FieldId next_flow) {
  ThermalFields& own = heat->fields_;
  own.flow = flow, own.next_flow = next_flow;
  // A step leaves the values of timed contacts in them.
  Stage stage{.reads_around = {own.temperature, own.kinds}, .writes = {own.next, own.contacts}};
  if (own.materials) stage.reads_around.push_back(own.materials);
  if (flow) stage.reads_around.push_back(flow), stage.writes.push_back(next_flow);
  const Binding binding{{own.temperature, own.next, own.kinds, own.materials, flow, next_flow},
                        own.contacts};
  heat->id_ = model.add_physics<Totals>(heat, {.radius = flow ? 2 : 1,
                                               .binding = binding,
                                               .stages = {stage},
                                               .swaps = {{own.temperature, own.next}},
                                               .joins_last_stage = static_cast<bool>(flow)});

  // It reads the flow's momentum, and buoyancy changes some of that.
  const FieldSet& fields = model.problem.fields;
  const Index word = flow ? fields[flow].cell_bytes() / lbm::moment_count : 0;
  const Index lifted =
      std::ranges::count_if(heat->deck().lift, [](double lift) { return lift != 0; });
  const Index bytes = fields.cell_bytes({own.temperature, own.next, own.kinds}) +
                      (own.materials ? fields[own.materials].cell_bytes() : 0) +
                      (3 + 3 * lifted) * word;
  UpdateCost& cost = model.problem.cost;
  const double flow_bytes = flow ? cost.bytes : 0, flow_time = flow_bytes / cost.share_of_limit;
  constexpr double assumed_share = 0.5;  // Scaled from an H200, where instructions bound it.
  cost.bytes = flow_bytes + static_cast<double>(bytes);
  cost.share_of_limit = cost.bytes / (flow_time + static_cast<double>(bytes) / assumed_share);
  if (heat->setup_.fp64) cost.fp64_instructions += flow ? 200 : 30;
}

Facts Thermal::prepare(const Domain& domain) {
  if (!deck_->conditions.has_conductors()) return {};
  const ConductingBodies bodies(*deck_, walls_, time_step_, domain);
  solids_ = bodies.solids;
  std::ranges::copy(bodies.timed_powers, std::back_inserter(setup_.sources));
  setup_.medium.momentum = bodies.momentum;
  return bodies.warnings;
}

CellFaces Thermal::cell_faces() const {
  return {*deck_, walls_, time_step_ / deck_->material.capacities.most};
}

std::unique_ptr<Kernels> Thermal::kernels([[maybe_unused]] Launcher* launcher) const {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr) return gpu_kernels(setup_, *launcher);
#endif
  return cpu_kernels(setup_);
}

void Thermal::write_constants(const FieldViews& views, PlaneRange planes) const {
  const Extent n = deck_->grid.cells;
  for_rows(n.y, planes, [&]() -> RowWorker {
    return [&, faces = cell_faces(), unused = std::vector<Contact>()](int y, int z) mutable {
      faces.describe(y, z, std::span(views[fields_.kinds].plane<Kind>(z) + Index{y} * n.x, n.x),
                     unused);
      unused.clear();
    };
  });
  if (fields_.materials) write_materials(views, planes);
}

void Thermal::write_materials(const FieldViews& views, PlaneRange planes) const {
  const Grid& grid = deck_->grid;
  const Extent n = grid.cells;
  const Components& at = setup_.medium.at;
  for_rows(n.y, planes, [&]() -> RowWorker {
    return [&, faces = cell_faces(), material = deck_->material, owners = std::vector<int>(),
            rows = std::vector(4, std::vector<double>(n.x))](int y, int z) mutable {
      faces.find_owners(y, z, owners);
      for (int i = 0; FieldFormula* field : {&material.conductivity, &material.capacity,
                                             &material.source, &material.power_density}) {
        if (!field->is_timed()) field->fill_row(grid, y, wrap(z, n.z), rows[i]);
        ++i;
      }
      float* row = views[fields_.materials].plane<float>(z) + Index{y} * n.x;
      for (int x = 0; x < n.x; ++x) {
        // A conductivity of zero gives an infinite resistance, and so no flux.
        Solid cell{static_cast<float>(material.conductivities.most / std::abs(rows[0][x])),
                   static_cast<float>(material.capacities.most / rows[1][x]),
                   static_cast<float>(time_step_ * (rows[2][x] + rows[3][x] / rows[1][x]))};
        if (owners[x] != CellFaces::no_body) cell = solids_.empty() ? Solid{} : solids_[owners[x]];
        for (const auto& [component, value] : {std::pair{at.resistance, cell.resistance},
                                               {at.lightness, cell.lightness},
                                               {at.heating, cell.heating},
                                               {at.owner, static_cast<float>(owners[x])}}) {
          if (component >= 0) row[component * n.area() + x] = value;
        }
      }
    };
  });
}

void Thermal::write_initial_state(const FieldViews& views, PlaneRange planes) const {
  const Grid& grid = deck_->grid;
  const Extent n = grid.cells;
  const Components& at = setup_.medium.at;
  const auto write = [&]<class Real>(Real) {
    for_rows(n.y, planes, [&]() -> RowWorker {
      return [&, faces = cell_faces(), initial = deck_->initial, bodies = deck_->conditions.bodies,
              owners = std::vector<int>(), row = std::vector<double>(n.x)](int y, int z) mutable {
        initial.fill_row(grid, y, z, row);
        faces.find_owners(y, z, owners);
        Real* to = views[fields_.temperature].plane<Real>(z) + Index{y} * n.x;
        for (int x = 0; x < n.x; ++x) {
          // No step reads the cells of a body that is held, but pictures show them.
          const bool is_held =
              owners[x] != CellFaces::no_body && bodies[owners[x]].is_temperature();
          const TimeCourse* course = is_held ? &bodies[owners[x]].course : nullptr;
          to[x] = static_cast<Real>(
              (is_held ? std::midpoint(course->range.least, course->range.most) : row[x]) -
              deck_->reference);
        }
        for (int k = 1; k < count_of({at.eddy, at.change, at.excess}); ++k)
          std::fill_n(to + k * n.area(), n.x, Real{});
      };
    });
  };
  setup_.fp64 ? write(double{}) : write(float{});
}

std::string Thermal::remedy() const {
  return "if it is the temperature that has outgrown the range of numbers, check the sources, and "
         "that every formula of t stays finite";
}

}  // namespace spillway::thermal
