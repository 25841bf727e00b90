// STL meshes, ASCII or binary, as exporters write them.
#pragma once

#include <filesystem>
#include <vector>

#include "io/base/grid.hpp"
#include "kernels/common/hd.hpp"

namespace spillway {

struct Facet {
  std::array<Point, 3> corners;
  int solid;  // Its place in `Stl::solids`.
};

struct Stl {
  static constexpr Index max_triangles = 100'000'000;

  std::vector<Facet> facets;
  // Solids of one name are one. A binary file has one solid with no name.
  std::vector<std::string> solids;
};

// Stored normals are ignored: many exporters leave them zero or wrong.
Stl read_stl(const std::filesystem::path& file);

}  // namespace spillway
