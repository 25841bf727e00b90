// The pressure on each triangle of the bodies, for surface.vtp.
#pragma once

#include "sim/physics/lbm/box_deck.hpp"
#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

// A triangle's value is the mean over the links that meet it, and over the wet cells around its
// centre, which are all that a small triangle has. It is NaN if the fluid does not reach it.
class SurfacePressure final : public Diagnostic {
 public:
  SurfacePressure(const Flow& flow, const BoxDeck& box, bool has_means)
      : flow_(flow), box_(box), has_means_(has_means) {}

  void write_last_state(const std::filesystem::path& folder, const MpiCommunicator& comm,
                        const StateReader& read) const override;

 private:
  const Flow& flow_;
  const BoxDeck& box_;
  bool has_means_;
};

}  // namespace spillway::lbm
