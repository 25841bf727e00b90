#include "sim/execute/seam_exchange.hpp"

namespace spillway {

SeamExchange::SeamExchange(const State& state)
    : first_saved_(state.context().sweep.first_saved_slot(state.context().problem.step)),
      saved_(state.context().device.event()) {
  const Domain& domain = state.context().domain;
  const Problem& problem = state.context().problem;
  const int rank = domain.comm().rank(), ranks = domain.partition().ranks;
  if (domain.stored().begin < domain.owned().begin) below_ = wrap(rank - 1, ranks);
  if (domain.stored().end > domain.owned().end) above_ = wrap(rank + 1, ranks);
  for (int i = 0; const Stage& stage : problem.step.stages) {
    for (const FieldId id : problem.dense_writes(stage))
      rings_.emplace_back(state.wrap_planes(i)[id]).origin = 0;
    ++i;
  }
}

void SeamExchange::pass(PlaneRange slots) {
  constexpr int tag = both_sides.size();  // The halo's are those of its sides.
  saved_->wait();
  Messages messages;
  for (const RingView& ring : rings_) {
    if (below_) messages.send(*below_, tag, plane_bytes(ring, slots.shifted(first_saved_)));
    if (above_) messages.receive(*above_, tag, plane_bytes(ring, slots));
  }
  messages.wait();
}

}  // namespace spillway
