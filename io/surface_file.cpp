#include "io/surface_file.hpp"

#include <fmt/format.h>

#include <numeric>
#include <span>

#include "io/file.hpp"

namespace spillway {

void SurfaceFile::write(const std::filesystem::path& file) const {
  std::string data;
  const auto array = [&](const std::string& attributes, const auto& items) {
    std::string tag =
        fmt::format("<DataArray {} format=\"appended\" offset=\"{}\"/>\n", attributes, data.size());
    const std::uint64_t bytes = std::span(items).size_bytes();
    data.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    data.append(reinterpret_cast<const char*>(items.data()), bytes);
    return tag;
  };
  std::vector<std::int32_t> points(corners.size() / 3), ends(corners.size() / 9);
  std::iota(points.begin(), points.end(), 0);
  for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = static_cast<std::int32_t>(3 * (i + 1));

  std::string text = fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\" "
      "byte_order=\"LittleEndian\" "
      "header_type=\"UInt64\">\n<PolyData><Piece NumberOfPoints=\"{}\" "
      "NumberOfPolys=\"{}\">\n<Points>\n",
      points.size(), ends.size());
  text += array(R"(type="Float32" NumberOfComponents="3")", corners) + "</Points>\n<Polys>\n";
  text += array(R"(type="Int32" Name="connectivity")", points);
  text += array(R"(type="Int32" Name="offsets")", ends) + "</Polys>\n<CellData>\n";
  for (const auto& [name, items] : values)
    text += array(fmt::format(R"(type="Float32" Name="{}")", name), items);
  replace_file(file, text + "</CellData>\n</Piece></PolyData>\n<AppendedData encoding=\"raw\">_" +
                         data + "</AppendedData>\n</VTKFile>\n");
}

}  // namespace spillway
