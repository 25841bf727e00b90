// The pressure and the shear on the bodies, for surface.vtp.
#pragma once

#include "sim/geometry/facet_pieces.hpp"
#include "sim/physics/lbm/surface_samples.hpp"

namespace spillway {
struct SurfaceFile;
}

namespace spillway::lbm {

class SurfaceValues final : public Diagnostic {
 public:
  SurfaceValues(const Flow& flow, const BoxGeometry& geometry, bool has_means)
      : flow_(&flow),
        geometry_(&geometry),
        cutter_(geometry.box().obstacles.bodies(), geometry.box().grid),
        has_means_(has_means) {}

  // Adds its overhead, and says if the surface will be coarser than the grid.
  void add_to_plan(Model& model) const;

  void write_last_state(const std::filesystem::path& folder, const MpiCommunicator& comm,
                        const StateReader& read) override;
  Facts report(Index step, Json& results) const override;

 private:
  [[nodiscard]] double dynamic_pressure() const;
  [[nodiscard]] std::vector<SurfacePiece> list_pieces() const;
  [[nodiscard]] std::vector<SurfaceSamples::State> states() const;
  [[nodiscard]] Point wall_stress(const SurfacePiece& piece, const NearWallFlow& flow) const;
  SurfaceFile make_file(std::span<const SurfacePiece> pieces, const SurfaceSamples& samples);

  const Flow* flow_;
  const BoxGeometry* geometry_;
  FacetCutter cutter_;
  bool has_means_;
  std::vector<double> y_plus_;  // Of each body, once the surface is written. NaN if it is dry.
};

}  // namespace spillway::lbm
