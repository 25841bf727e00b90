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
// left over are cut into as many pieces as fill the last wave best. If they nearly fill it, the few
// idle workers share out their tails instead.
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
    const int shortest = planes.size() / layers_;
    for (int pieces = 2; pieces <= shortest; ++pieces) {
      if (time(pieces) < time(pieces_)) pieces_ = pieces;
    }
    const int tails_each = divide_up(left_, wave - left_);
    const int tail = (shortest - (tails_each - 1) * tiling.start_cost) / (tails_each + 1);
    if (tail > 0 && length - tail + tiling.start_cost < time(pieces_))
      pieces_ = 2, head_ = shortest - 2 * tail;
  }

  [[nodiscard]] int count() const { return whole_ + left_ * pieces_; }

  SPILLWAY_HD TileColumn operator[](int index) const {
    const bool cut = index >= whole_;
    const int column = cut ? whole_ + (index - whole_) % left_ : index;
    const PlaneRange layer = part(planes_, column / tiles_, layers_);
    // Tiles at a face may be the slowest, so the last row of them starts first.
    const int tile = (column + tiles_ - along_x_) % tiles_;
    return {tile % along_x_ * width_, tile / along_x_ * height_,
            cut ? piece(layer, (index - whole_) / left_) : layer};
  }

 private:
  [[nodiscard]] SPILLWAY_HD PlaneRange piece(PlaneRange layer, int index) const {
    PlaneRange planes = part({layer.begin + head_, layer.end}, index, pieces_);
    if (index == 0) planes.begin = layer.begin;
    return planes;
  }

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
  int head_ = 0;  // The planes that the first piece has beyond its equal share.
};

}  // namespace spillway
