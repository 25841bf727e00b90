// The lattice Boltzmann physics that every flow problem shares.
#pragma once

#include "kernels/lbm/boundary_cell.hpp"
#include "kernels/lbm/equilibrium.hpp"
#include "kernels/lbm/observables.hpp"
#include "kernels/lbm/timed_faces.hpp"
#include "sim/geometry/bit_planes.hpp"
#include "sim/model/model.hpp"
#include "sim/physics/lbm/units.hpp"

namespace spillway::lbm {

// A lattice with its solids: a box with bodies, or a rock.
class FlowGeometry : public Geometry {
 public:
  // The cells that hold fluid; null if all do.
  [[nodiscard]] virtual const BitPlanes* wet_cells() const = 0;
  [[nodiscard]] virtual Index wet_count() const = 0;
  // It may be null, and may change until the geometry is prepared.
  [[nodiscard]] virtual const TimedValues* timed() const { return nullptr; }

  Lattice lattice;
  Units units;
};

// Fills a row, which is at rest the first time. Each thread has its own copy.
using InitialFlow = std::function<void(int y, int z, FlowRow& row)>;

// Those that a lattice does not have name nothing.
struct FlowFields {
  FieldId moments, next, mask, averages, earlier_density, boundary_cells, temperature;
};

class Flow final : public Physics {
 public:
  struct Parts {
    std::shared_ptr<const FlowGeometry> geometry;
    InitialFlow initial;  // Without it, the fluid starts at rest.
    FieldId boundary_cells;
    std::string remedy;
    FieldId temperature;  // If it makes the fluid buoyant.
  };

  // Adds the physics and its fields to a model whose grid is set.
  static const Flow& add_to(Model& model, Parts parts);
  Flow(Parts parts, Axes axes) : parts_(std::move(parts)), axes_(axes) {}

  [[nodiscard]] PhysicsId<FlowSums> id() const { return id_; }
  [[nodiscard]] const FlowFields& fields() const { return fields_; }
  [[nodiscard]] const FlowGeometry& geometry() const { return *parts_.geometry; }
  [[nodiscard]] const Lattice& lattice() const { return geometry().lattice; }
  [[nodiscard]] const Units& units() const { return geometry().units; }

  // Calls `use(plane)` with the `FlowPlane` of the lattice's storage.
  template <class Use>
  auto with_plane(const FieldViews& views, int z, Index area, const Use& use) const {
    return with_storage(lattice().precision, [&]<class Storage>(Storage) {
      return use(FlowPlane<Storage>(lattice(), views[fields_.moments], views[fields_.mask], z, area,
                                    views[fields_.temperature]));
    });
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* launcher) const override;
  void write_constants(const FieldViews& views, PlaneRange planes) const override;
  void write_initial_state(const FieldViews& views, PlaneRange planes) const override;
  void clear_unused(const CellRun& cells) const override;
  [[nodiscard]] std::string remedy() const override { return parts_.remedy; }

 private:
  PhysicsSpec add_fields(FieldSet& fields);
  // Sets a row of the state, with no viscous stress and no averages yet.
  void start_row(const FlowRow& row, const FieldViews& views, int y, int z) const;

  Parts parts_;
  Axes axes_;
  FlowFields fields_;
  PhysicsId<FlowSums> id_;
};

}  // namespace spillway::lbm
