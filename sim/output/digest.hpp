// Checksums of the state that do not depend on how its planes are shared out.
#pragma once

#include "io/base/checksum.hpp"
#include "sim/execute/simulation.hpp"

namespace spillway {

// Calls `act` for runs of cells that cover the planes, on all threads.
void for_cell_runs(const FieldViews& views, PlaneRange planes, Index area,
                   const std::function<void(const CellRun&)>& act);

// A checksum for each plane of each persistent field: the checksum of its components' checksums.
class Digest {
 public:
  explicit Digest(const Problem& problem);

  void add(const FieldViews& on_host, FieldKind kind, PlaneRange planes);
  // Clears the values that mean nothing, then adds the state and the constants.
  void add_cleared(const Model& model, const FieldViews& on_host, PlaneRange planes);

  // Collective.
  void merge(const MpiCommunicator& comm);

  [[nodiscard]] std::span<const Checksum> planes(FieldId id) const;
  [[nodiscard]] Checksum total(FieldKind kind) const;

 private:
  const Problem* problem_;
  std::vector<Checksum> sums_;  // [field][z]
};

// Of the present state. Collective.
Digest digest_of(Simulation& simulation);

}  // namespace spillway
