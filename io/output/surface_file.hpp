// Triangles with values on them, as VTK PolyData.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spillway {

struct SurfaceFile {
  std::vector<float> corners;  // Nine for each triangle.
  // One for each triangle.
  std::vector<std::pair<std::string, std::vector<float>>> values;

  void write(const std::filesystem::path& file) const;
};

}  // namespace spillway
