// Shares a range of planes among workers that each march one tile along z.
#pragma once

#include "kernels/common/extent.hpp"

namespace spillway {

struct March {
  int tile = 0;
  PlaneRange planes;
};

// Every march rereads the planes beyond its two ends, so long ones are cheap. But a last wave of
// long marches leaves most workers idle. So whole waves march far, and the marches that are left
// over are cut into as many pieces as fill the last wave best.
class Marches {
 public:
  // `wave` workers run at once. Starting a march costs as much as `start_cost` planes.
  Marches(int tiles, PlaneRange planes, int wave, int longest, int start_cost)
      : tiles_(tiles), planes_(planes), layers_(divide_up(planes.size(), longest)) {
    const int all = tiles * layers_;
    const int length = divide_up(planes.size(), layers_);
    whole_ = all / wave * wave;
    left_ = all - whole_;
    const auto time = [&](int pieces) {
      return divide_up(left_ * pieces, wave) * (divide_up(length, pieces) + start_cost);
    };
    for (int pieces = 2; pieces <= planes.size() / layers_; ++pieces) {
      if (time(pieces) < time(pieces_)) pieces_ = pieces;
    }
  }

  [[nodiscard]] int count() const { return whole_ + left_ * pieces_; }

  SPILLWAY_HD March operator[](int index) const {
    const bool cut = index >= whole_;
    const int march = cut ? whole_ + (index - whole_) % left_ : index;
    const PlaneRange layer = part(planes_, march / tiles_, layers_);
    return {march % tiles_, cut ? part(layer, (index - whole_) / left_, pieces_) : layer};
  }

 private:
  SPILLWAY_HD static PlaneRange part(PlaneRange range, int index, int parts) {
    const int size = range.size() / parts;
    const int longer = range.size() % parts;
    const int begin = range.begin + index * size + (index < longer ? index : longer);
    return {begin, begin + size + (index < longer ? 1 : 0)};
  }

  int tiles_;
  PlaneRange planes_;
  int layers_;
  int whole_ = 0, left_ = 0, pieces_ = 1;
};

}  // namespace spillway
