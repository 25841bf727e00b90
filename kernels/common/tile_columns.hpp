// Shares a range of planes among workers. Each takes a tile column: one tile, followed along z.
#pragma once

#include <string>

#include "kernels/common/extent.hpp"

namespace spillway {

struct Tiling {
  int width, height;
  // Neighbours share their rims through a cache only while they keep in step, which limits the
  // length of a column.
  int longest_column;
  int start_cost;  // Of a column, in planes.

  [[nodiscard]] std::string name() const {
    return std::to_string(width) + " x " + std::to_string(height);
  }
};

struct TileColumn {
  int x = 0, y = 0;  // The tile's first cell.
  PlaneRange planes;
};

// Every column rereads the planes beyond its two ends, so long ones are cheap. But a last wave of
// long columns leaves most workers idle. So whole waves take long ones, and the columns that are
// left over are cut into as many pieces as fill the last wave best.
class TileColumns {
 public:
  // `wave` workers run at once.
  TileColumns(Extent cells, const Tiling& tiling, PlaneRange planes, int wave)
      : width_(tiling.width),
        height_(tiling.height),
        along_x_(divide_up(cells.x, width_)),
        tiles_(along_x_ * divide_up(cells.y, height_)),
        planes_(planes),
        layers_(divide_up(planes.size(), tiling.longest_column)) {
    const int all = tiles_ * layers_;
    const int length = divide_up(planes.size(), layers_);
    whole_ = all / wave * wave;
    left_ = all - whole_;
    const auto time = [&](int pieces) {
      return divide_up(left_ * pieces, wave) * (divide_up(length, pieces) + tiling.start_cost);
    };
    for (int pieces = 2; pieces <= planes.size() / layers_; ++pieces) {
      if (time(pieces) < time(pieces_)) pieces_ = pieces;
    }
  }

  [[nodiscard]] int count() const { return whole_ + left_ * pieces_; }

  SPILLWAY_HD TileColumn operator[](int index) const {
    const bool cut = index >= whole_;
    const int column = cut ? whole_ + (index - whole_) % left_ : index;
    const PlaneRange layer = part(planes_, column / tiles_, layers_);
    const int tile = column % tiles_;
    return {tile % along_x_ * width_, tile / along_x_ * height_,
            cut ? part(layer, (index - whole_) / left_, pieces_) : layer};
  }

 private:
  SPILLWAY_HD static PlaneRange part(PlaneRange range, int index, int parts) {
    const int size = range.size() / parts;
    const int longer = range.size() % parts;
    const int begin = range.begin + index * size + (index < longer ? index : longer);
    return {begin, begin + size + (index < longer ? 1 : 0)};
  }

  int width_, height_, along_x_, tiles_;
  PlaneRange planes_;
  int layers_;
  int whole_ = 0, left_ = 0, pieces_ = 1;
};

}  // namespace spillway
