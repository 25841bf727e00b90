// The unified mode: planes live in managed memory, which kernels address directly. Pages are
// prefetched ahead of the sweep and evicted behind it.
#pragma once

#include <deque>

#include "sim/store/device_store.hpp"

namespace spillway {

class ManagedStore final : public DeviceStore {
 public:
  explicit ManagedStore(const StoreContext& context);

  [[nodiscard]] Index device_bytes() const override { return context_.window_bytes; }

  void fetch(const Transfer& transfer) override;
  void release(const Transfer& transfer) override;
  void end_pass(int steps) override;

  [[nodiscard]] bool follows_accesses() const override { return true; }
  void touch(FieldId field, PlaneRange planes, Intent intent) override;
  [[nodiscard]] std::optional<Residency> residency() const override { return memory_->residency(); }

 private:
  // Read-only blocks whose duplicates can go once `unused` is reached.
  struct Retired {
    std::vector<ManagedMemory::Range> ranges;
    std::unique_ptr<Event> unused;
  };

  enum class Round : std::uint8_t { down, up };
  [[nodiscard]] ManagedMemory::Range blocks(FieldId id, PlaneRange planes, Round begin,
                                            Round end) const;
  void drop_duplicates(std::size_t keep);

  std::unique_ptr<ManagedMemory> memory_;
  std::vector<Buffer> pages_;
  Prefetch policy_;
  bool advised_ = false;
  std::deque<Retired> retired_;
};

}  // namespace spillway
