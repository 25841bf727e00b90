// Large blocks of host memory are pinned in pieces, since from driver 580 on a single call of
// 512 GiB fails. A copy may not span two pieces.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

class PinnedPieces {
 public:
  static constexpr Index usual_bytes = Index{64} << 30;

  // `piece_bytes` is a whole number of pages.
  explicit PinnedPieces(Index piece_bytes) : piece_bytes_(piece_bytes) {}

  // Cuts a block into pieces, and remembers the cuts until it is removed.
  std::vector<std::span<std::byte>> add(std::span<std::byte> block) {
    std::vector<std::span<std::byte>> pieces;
    for (Index at = 0; at < std::ssize(block); at += piece_bytes_) {
      pieces.push_back(block.subspan(at, std::min(piece_bytes_, std::ssize(block) - at)));
      if (at > 0) cuts_.insert(&block[at]);
    }
    return pieces;
  }

  void remove(std::span<const std::byte> block) {
    cuts_.erase(cuts_.upper_bound(block.data()), cuts_.lower_bound(block.data() + block.size()));
  }

  // How many of the `bytes` from `start` on come before the next cut.
  [[nodiscard]] Index before_cut(const std::byte* start, Index bytes) const {
    const auto cut = cuts_.upper_bound(start);
    return cut != cuts_.end() && *cut < start + bytes ? *cut - start : bytes;
  }

 private:
  Index piece_bytes_;
  std::set<const std::byte*> cuts_;
};

}  // namespace spillway
