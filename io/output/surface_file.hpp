// Triangles with values on them, as VTK PolyData.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spillway {

struct SurfaceFile {
  struct Array {
    std::string name;
    int components = 1;
    std::vector<float> values;  // [triangle][component]
  };

  std::vector<float> corners;  // Nine for each triangle.
  std::vector<Array> arrays;

  void write(const std::filesystem::path& file) const;
};

}  // namespace spillway
