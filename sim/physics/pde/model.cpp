#include "sim/physics/pde/model.hpp"

#include "sim/physics/pde/derived_field.hpp"
#include "sim/physics/pde/description.hpp"
#include "sim/physics/pde/exact_errors.hpp"
#include "sim/physics/pde/tables.hpp"

namespace spillway::pde {
namespace {

Quantity quantity_of(int field, const Equations& equations,
                     const std::shared_ptr<const DerivedFields>& derived) {
  const System& system = equations.system();
  const Variable& own = system.fields[field];
  Quantity quantity{{.name = own.name,
                     .type = system.precision.fp64 ? ValueType::f64 : ValueType::f32,
                     .sampling = OutputField::Sampling{own.at(), system.lead(field)}}};
  if (own.is_derived()) {
    quantity.work_out = std::bind_front(&DerivedFields::work_out, derived, field);
    quantity.reach = derived->reach(field);
    return quantity;
  }
  quantity.decode = [field, &equations](const CellRun& cells, std::byte* out) {
    const Index bytes = equations.scheme().value_bytes();
    const std::byte* plane = equations.ring_of(field, *cells.views, cells.area).plane(cells.z);
    std::copy(plane + cells.begin * bytes, plane + cells.end * bytes, out);
  };
  return quantity;
}

// An output of derived fields holds a batch of planes with its neighbours, and the ghosts that it
// sends and receives.
Index output_host_bytes(const Model& model) {
  Index reach = 0, cell_bytes = 0;
  for (const Quantity& quantity : model.quantities) {
    reach = std::max<Index>(reach, quantity.reach);
    cell_bytes += quantity.field.cell_bytes();
  }
  return 7 * reach * model.problem.grid.cells.area() * cell_bytes;
}

}  // namespace

void build_model(const Deck& deck, Model& model) {
  const auto equations = std::make_shared<Equations>(deck);
  const auto id = model.add_physics<PlainSum>(equations, equations->describe(model.problem));
  const auto derived = std::make_shared<const DerivedFields>(*equations);
  for (int field = 0; field < std::ssize(equations->system().fields); ++field)
    model.quantities.push_back(quantity_of(field, *equations, derived));
  model.overhead.host_bytes += output_host_bytes(model);
  model.monitors.push_back(monitor_of_means(*equations, id));
  model.own_probes = std::bind_front(monitor_of_probes, std::cref(*equations));
  model.add<ExactErrors>(*equations, model);
  model.add_facts(describe_equations(*equations, model.problem));
}

}  // namespace spillway::pde
