#include "sim/geometry/preview.hpp"

#include "sim/geometry/voxeliser.hpp"

namespace spillway {
namespace {

constexpr int preview_cells = 320, preview_pixels = 960, preview_margin = 12;

// The cells that no body fills, less those nearest to a sheet.
BitPlanes coarse_voxels(std::vector<Body> bodies, const Grid& grid) {
  const int factor = divide_up(std::max({grid.cells.x, grid.cells.y, grid.cells.z}), preview_cells);
  Grid coarse{{divide_up(grid.cells.x, factor), divide_up(grid.cells.y, factor),
               divide_up(grid.cells.z, factor)},
              {},
              grid.origin,
              grid.axes};
  for (int a = 0; a < 3; ++a) coarse.spacing[a] = grid.spacing[a] * grid.cells[a] / coarse.cells[a];
  for (Body& body : bodies) body.surface = Surface(body.welded, coarse);
  const Voxeliser voxeliser(bodies, coarse.cells, {0, coarse.cells.z});
  constexpr std::array<Cell, 6> axes{
      {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  BitPlanes empty(coarse.cells, {0, coarse.cells.z});
#pragma omp parallel for schedule(dynamic)
  for (int z = 0; z < coarse.cells.z; ++z) voxeliser.fill(z, empty);
  const BitPlanes wet = empty;
#pragma omp parallel for schedule(dynamic)
  for (int z = 0; z < coarse.cells.z; ++z) {
    for (const Cut& cut : voxeliser.cuts(z, wet, axes)) {
      Cell beyond{cut.x, cut.y, z};
      for (int a = 0; a < 3; ++a)
        beyond[a] = std::clamp(beyond[a] + axes[cut.link][a], 0, coarse.cells[a] - 1);
      if (cut.distance <= 0.5F && wet.get(beyond[0], beyond[1], beyond[2]))
        empty.clear(cut.x, cut.y, z);
    }
  }
  return empty;
}

}  // namespace

Picture preview_of(const std::vector<Body>& bodies, const Grid& grid) {
  constexpr std::uint8_t paper = 255, air = 232, nearest = 40, farthest = 170;
  const BitPlanes empty = coarse_voxels(bodies, grid);
  const Extent n = grid.axes(empty.cells());
  const int zoom = preview_pixels / std::max({n.x, n.y, n.z});
  Picture picture{.width = zoom * std::max(n.x, n.y) + 2 * preview_margin,
                  .height = zoom * (n.y + 2 * n.z) + 4 * preview_margin};
  picture.pixels.assign(Index{picture.width} * picture.height, paper);

  int top = preview_margin;
  for (const auto [right, up, into] : {Cell{0, 2, 1}, Cell{0, 1, 2}, Cell{1, 2, 0}}) {
    for (int row = 0; row < n[up]; ++row) {
      for (int column = 0; column < n[right]; ++column) {
        Cell at{};
        at[up] = n[up] - 1 - row;
        at[right] = into == 0 ? n[right] - 1 - column : column;
        std::uint8_t shade = air;
        for (int depth = 0; depth < n[into] && shade == air; ++depth) {
          at[into] = into == 2 ? n[into] - 1 - depth : depth;
          if (const auto [x, y, z] = grid.axes(at); !empty.get(x, y, z))
            shade = nearest + (farthest - nearest) * depth / n[into];
        }
        for (int y = top + row * zoom; y < top + (row + 1) * zoom; ++y) {
          std::fill_n(&picture.pixels[y * picture.width + preview_margin + column * zoom], zoom,
                      shade);
        }
      }
    }
    top += zoom * n[up] + preview_margin;
  }
  return picture;
}

}  // namespace spillway
