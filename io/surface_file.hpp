// Triangles with values on them, as VTK PolyData.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spillway {

struct SurfaceFile {
  std::vector<float> corners;  // Nine for each triangle.
  // One for each triangle. The names are the program's own, so they need no escaping.
  std::vector<std::pair<std::string, std::vector<float>>> values;

  void write(const std::filesystem::path& file) const;
};

}  // namespace spillway
