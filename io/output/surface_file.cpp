#include "io/output/surface_file.hpp"

#include <numeric>
#include <pugixml.hpp>
#include <span>
#include <sstream>

#include "io/base/file.hpp"

namespace spillway {

void SurfaceFile::write(const std::filesystem::path& file) const {
  std::string data;
  const auto add_array = [&](pugi::xml_node parent, const char* type, const char* name,
                             const auto& items) {
    pugi::xml_node array = parent.append_child("DataArray");
    array.append_attribute("type") = type;
    array.append_attribute("Name") = name;
    array.append_attribute("format") = "appended";
    array.append_attribute("offset") = data.size();
    const std::uint64_t bytes = std::span(items).size_bytes();
    data.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    data.append(reinterpret_cast<const char*>(items.data()), bytes);
    return array;
  };
  std::vector<std::int32_t> points(corners.size() / 3), ends(corners.size() / 9);
  std::iota(points.begin(), points.end(), 0);
  for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = static_cast<std::int32_t>(3 * (i + 1));

  pugi::xml_document document;
  pugi::xml_node root = document.append_child("VTKFile");
  root.append_attribute("type") = "PolyData";
  root.append_attribute("version") = "1.0";
  root.append_attribute("byte_order") = "LittleEndian";
  root.append_attribute("header_type") = "UInt64";
  pugi::xml_node piece = root.append_child("PolyData").append_child("Piece");
  piece.append_attribute("NumberOfPoints") = points.size();
  piece.append_attribute("NumberOfPolys") = ends.size();
  add_array(piece.append_child("Points"), "Float32", "points", corners)
      .append_attribute("NumberOfComponents") = 3;
  const pugi::xml_node polygons = piece.append_child("Polys");
  add_array(polygons, "Int32", "connectivity", points);
  add_array(polygons, "Int32", "offsets", ends);
  const pugi::xml_node cell_data = piece.append_child("CellData");
  for (const auto& [name, components, values] : arrays) {
    add_array(cell_data, "Float32", name.c_str(), values).append_attribute("NumberOfComponents") =
        components;
  }
  pugi::xml_node appended = root.append_child("AppendedData");
  appended.append_attribute("encoding") = "raw";
  appended.text() = "_";

  // The raw block is not XML, so it goes in afterwards, behind its underscore.
  std::ostringstream xml;
  document.save(xml, "");
  std::string text = xml.str();
  replace_file(file, text.insert(text.rfind('_') + 1, data));
}

}  // namespace spillway
