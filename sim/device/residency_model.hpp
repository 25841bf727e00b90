// Managed memory on the CPU back end: ordinary memory, with a record of where each block would be.
#pragma once

#include <list>
#include <map>

#include "sim/device/managed.hpp"

namespace spillway {

// A full device gives up its least recently used block, as the driver does.
class ResidencyModel final : public ManagedMemory {
 public:
  explicit ResidencyModel(Index capacity) : capacity_(capacity) {}

  Buffer allocate(Index bytes) override;
  void mark_read_only(Range range) override;
  void prefetch(Range range) override;
  void evict(Range range) override;
  void drop_duplicates(Range range) override;
  void touch(Range range, bool writes) override;
  [[nodiscard]] std::optional<Residency> residency() const override { return totals_; }

 private:
  struct Block {
    Index bytes = 0;
    bool read_only = false;
    bool on_device = false;
    std::list<Block*>::iterator use;
  };

  // Calls `act(block, bytes of the range in it)`.
  void for_blocks(Range range, const std::function<void(Block&, Index)>& act);
  void bring(Block& block);
  void remove(Block& block);

  Index capacity_;
  Index resident_bytes_ = 0;
  std::map<const std::byte*, Block> blocks_;
  std::list<Block*> by_last_use_;
  Residency totals_;
};

}  // namespace spillway
