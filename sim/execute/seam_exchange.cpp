#include "sim/execute/seam_exchange.hpp"

#include "sim/comm/tags.hpp"

namespace spillway {

SeamExchange::SeamExchange(const StoreContext& context)
    : context_(&context),
      below_(context.domain.neighbour(Side::low)),
      above_(context.domain.neighbour(Side::high)),
      pages_(context.domain.comm(), context.device,
             below_ ? context.sweep.wrap_bytes(context.problem) : 0,
             above_ ? std::set{*above_} : std::set<int>{}),
      are_saved_(context.device.event()) {
  std::byte* const in_place = above_ ? pages_.of(*above_) : nullptr;
  context.domain.comm().agree([&] {
    if (above_ && in_place == nullptr)
      inbox_ = context.device.allocate(Space::host, context.sweep.wrap_bytes(context.problem));
  });
  saved_ = lay_out(pages_.own());
  loaded_ = lay_out(in_place != nullptr ? in_place : inbox_.data());
}

std::vector<FieldViews> SeamExchange::lay_out(std::byte* block) const {
  const Problem& problem = context_->problem;
  const int slots = context_->sweep.wrap_slots(problem.step);
  std::vector<FieldViews> stages(problem.step.stages.size());
  for (std::size_t i = 0; i < stages.size() && block != nullptr; ++i) {
    for (const FieldId id : problem.dense_writes(problem.step.stages[i])) {
      stages[i].set(id, RingView{block, problem.plane_bytes(id), slots});
      block += slots * problem.plane_bytes(id);
    }
  }
  return stages;
}

// Shared slots are not saved again before the rank below has ended its pass, since the next pass
// starts with that rank's planes.
void SeamExchange::pass(PlaneRange slots) {
  are_saved_->wait();
  if (slots.begin == 0) {
    pages_.tell_readers(tags::seam);
    pages_.await_sources(tags::seam);
  }
  const Problem& problem = context_->problem;
  Messages messages;
  for (std::size_t i = 0; i < saved_.size(); ++i) {
    for (const FieldId id : problem.dense_writes(problem.step.stages[i])) {
      if (below_ && !pages_.is_read_by(*below_))
        messages.send(*below_, tags::seam, plane_bytes(saved_[i][id], slots));
      if (above_ && inbox_.size() > 0)
        messages.receive(*above_, tags::seam, plane_bytes(loaded_[i][id], slots));
    }
  }
  messages.wait();
}

}  // namespace spillway
