// Checksums of the state that do not depend on how its planes are shared out.
#pragma once

#include "io/base/checksum.hpp"
#include "sim/execute/simulation.hpp"

namespace spillway {

// Calls `act` for runs of cells that cover the planes, on all threads.
void for_cell_runs(const Rings& rings, PlaneRange planes, Index area,
                   const std::function<void(const CellRun&)>& act);

// A checksum for each plane of each kept ring: the checksum of its fields' checksums.
class Digest {
 public:
  explicit Digest(const Problem& problem);

  void add(const Rings& on_host, FieldKind holds, PlaneRange planes);
  // Tidies the planes, then adds the state and the constants.
  void add_tidied(const Solver& solver, const Rings& on_host, PlaneRange planes);

  // Collective.
  void merge(const MpiCommunicator& comm);

  [[nodiscard]] std::span<const Checksum> planes(int ring) const;
  [[nodiscard]] Checksum total(FieldKind holds) const;

 private:
  const Problem* problem_;
  std::vector<Checksum> sums_;  // [ring][z]
};

// Of the present state. Collective.
Digest digest_of(Simulation& simulation);

}  // namespace spillway
