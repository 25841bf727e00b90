// Passes the seam of each stage to the rank below, and takes that of the rank above. See
// `Sweep::has_seams`.
#pragma once

#include "sim/comm/shared_pages.hpp"
#include "sim/store/plane_store.hpp"

namespace spillway {

class SeamExchange {
 public:
  // Collective.
  explicit SeamExchange(const StoreContext& context);

  // Where a stage saves its own seam, or finds that of the rank above. Within a node, the two ranks
  // use the same pages.
  [[nodiscard]] const FieldViews& planes(int stage, bool loads) const {
    return (loads ? loaded_ : saved_).at(stage);
  }

  // Follows the copies that take all of a pass's seams to the host.
  void mark_saved(Stream stream) { are_saved_->record(stream); }
  // Waits for those, and swaps some slots with the neighbours. Every rank makes the same calls in
  // the same order.
  void pass(PlaneRange slots);

 private:
  [[nodiscard]] std::vector<FieldViews> lay_out(std::byte* block) const;

  const StoreContext* context_;
  std::optional<int> below_, above_;
  SharedPages pages_;
  Buffer inbox_;
  std::vector<FieldViews> saved_, loaded_;  // For each stage.
  std::unique_ptr<Event> are_saved_;
};

}  // namespace spillway
