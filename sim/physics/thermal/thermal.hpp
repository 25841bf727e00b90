// The physics of heat in a flow, or among bodies: its fields, and their values at the start.
#pragma once

#include "kernels/thermal/drivers.hpp"
#include "sim/model/model.hpp"
#include "sim/physics/thermal/cell_faces.hpp"
#include "sim/physics/thermal/conducting_bodies.hpp"

namespace spillway::thermal {

// Those that a deck does not need name nothing.
struct ThermalFields {
  FieldId temperature, next, kinds, materials, contacts;
  FieldId flow, next_flow;
};

// What the deck and the walls refer to must outlast it.
class Thermal final : public Physics {
 public:
  // Adds its fields to a problem whose grid and time step are set. With a flow, `walls` has that
  // flow's lattice.
  Thermal(const ThermalDeck& deck, const lbm::LinkWalls& walls, bool fp64, Problem& problem);

  // Adds its stage, which joins that of a flow in these fields.
  static void add_to(Model& model, const std::shared_ptr<Thermal>& heat, FieldId flow = {},
                     FieldId next_flow = {});

  // Once the obstacles have been voxelised. Collective.
  Facts prepare(const Domain& domain);

  [[nodiscard]] const ThermalDeck& deck() const { return *deck_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const ThermalFields& fields() const { return fields_; }
  [[nodiscard]] PhysicsId<Totals> id() const { return id_; }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* launcher) const override;
  void write_constants(const FieldViews& views, PlaneRange planes) const override;
  void write_initial_state(const FieldViews& views, PlaneRange planes) const override;
  [[nodiscard]] std::string remedy() const override;

 private:
  void choose_components();
  void add_fields(FieldSet& fields);
  [[nodiscard]] SparseLimit most_contacts() const;
  [[nodiscard]] CellFaces cell_faces() const;
  void write_materials(const FieldViews& views, PlaneRange planes) const;

  const ThermalDeck* deck_;
  lbm::LinkWalls walls_;
  double time_step_;
  Setup setup_;
  ThermalFields fields_;
  PhysicsId<Totals> id_;
  std::vector<Solid> solids_;
};

}  // namespace spillway::thermal
