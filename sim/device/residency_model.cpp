#include "sim/device/residency_model.hpp"

#include <algorithm>

#include "sim/device/host_memory.hpp"

namespace spillway {

Buffer ResidencyModel::allocate(Index bytes) {
  Buffer buffer = allocate_pages(bytes);
  for (Index at = 0; at < bytes; at += managed_block_bytes) {
    blocks_[buffer.data() + at] = {.bytes = std::min(managed_block_bytes, bytes - at)};
  }
  return buffer;
}

void ResidencyModel::for_blocks(Range range, const std::function<void(Block&, Index)>& act) {
  if (range.empty()) return;
  const std::byte* begin = range.data();
  const std::byte* end = begin + range.size();
  for (auto at = std::prev(blocks_.upper_bound(begin)); at != blocks_.end() && at->first < end;
       ++at) {
    act(at->second, std::min(end, at->first + at->second.bytes) - std::max(begin, at->first));
  }
}

void ResidencyModel::remove(Block& block) {
  if (!block.on_device) return;
  block.on_device = false;
  by_last_use_.erase(block.use);
  resident_bytes_ -= block.bytes;
  if (!block.read_only) totals_.bytes_to_host += block.bytes;
}

void ResidencyModel::mark_read_only(Range range) {
  for_blocks(range, [](Block& block, Index) { block.read_only = true; });
}

void ResidencyModel::bring(Block& block) {
  if (block.on_device) return;
  block.on_device = true;
  block.use = by_last_use_.insert(by_last_use_.end(), &block);
  resident_bytes_ += block.bytes;
  totals_.bytes_to_device += block.bytes;
  while (resident_bytes_ > capacity_) remove(*by_last_use_.front());
  totals_.peak_bytes = std::max(totals_.peak_bytes, resident_bytes_);
}

void ResidencyModel::prefetch(Range range) {
  for_blocks(range, [&](Block& block, Index) { bring(block); });
}

void ResidencyModel::evict(Range range) {
  for_blocks(range, [&](Block& block, Index) {
    if (!block.read_only) remove(block);
  });
}

void ResidencyModel::drop_duplicates(Range range) {
  for_blocks(range, [&](Block& block, Index) {
    if (block.read_only) remove(block);
  });
}

void ResidencyModel::touch(Range range, bool writes) {
  for_blocks(range, [&](Block& block, Index bytes) {
    if (block.on_device) {
      by_last_use_.splice(by_last_use_.end(), by_last_use_, block.use);
      return;
    }
    ++totals_.faults;
    if (block.read_only) {
      bring(block);
    } else {
      (writes ? totals_.bytes_to_host : totals_.bytes_to_device) += bytes;
    }
  });
}

}  // namespace spillway
