#include "io/output/series_index.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "io/base/error.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

// An index is a head, an entry for each file and a tail, so that it can grow at its end.
struct IndexFormat {
  const char* name;
  std::string head, separator, tail;
  std::string (*entry)(const std::string& file, const Frame& frame);
};

std::string series_entry(const std::string& file, const Frame& frame) {
  return nlohmann::ordered_json{{"name", file}, {"time", frame.time}}.dump();
}

IndexFormat series_format() {
  using Json = nlohmann::ordered_json;
  const std::string empty = Json{{"file-series-version", "1.0"}, {"files", Json::array()}}.dump();
  const std::size_t end = empty.rfind(']');
  return {"series.hdf.series", empty.substr(0, end) + "\n", ",\n", "\n" + empty.substr(end) + "\n",
          series_entry};
}

pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<std::pair<const char*, std::string>> attributes) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

void add_data_item(pugi::xml_node parent, const Frame::Array& array, const char* format,
                   const std::string& content) {
  add_element(parent, "DataItem",
              {{"Dimensions", fmt::to_string(fmt::join(array.shape, " "))},
               {"NumberType", array.value_bytes == 1 ? "UChar" : "Float"},
               {"Precision", std::to_string(array.value_bytes)},
               {"Format", format}})
      .text() = content.c_str();
}

// XDMF lists every triple as z, y, x.
std::string xdmf_entry(const std::string& file, const Frame& frame) {
  const hdf5::Shape& n = frame.arrays.begin()->second.shape;
  pugi::xml_document document;
  const auto grid = add_element(document, "Grid", {{"Name", "cells"}, {"GridType", "Uniform"}});
  add_element(grid, "Time", {{"Value", fmt::to_string(frame.time)}});
  add_element(grid, "Topology",
              {{"TopologyType", "3DCoRectMesh"},
               {"Dimensions", fmt::format("{} {} {}", n[0], n[1], n[2])}});
  const auto geometry = add_element(grid, "Geometry", {{"GeometryType", "ORIGIN_DXDYDZ"}});
  for (const Point& p : {frame.origin, frame.spacing}) {
    add_data_item(geometry, {{3}, 8}, "XML", fmt::format("{} {} {}", p[2], p[1], p[0]));
  }
  for (const auto& [name, array] : frame.arrays) {
    const char* kind = array.shape.size() > 3 ? "Vector" : "Scalar";
    const auto attribute = add_element(
        grid, "Attribute", {{"Name", name}, {"AttributeType", kind}, {"Center", "Node"}});
    add_data_item(attribute, array, "HDF", fmt::format("{}:{}{}", file, Frame::array_group, name));
  }
  std::ostringstream text;
  document.save(text, " ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

IndexFormat xdmf_format() {
  pugi::xml_document document;
  add_element(add_element(document, "Xdmf", {{"Version", "3.0"}}).append_child("Domain"), "Grid",
              {{"Name", "series"}, {"GridType", "Collection"}, {"CollectionType", "Temporal"}});
  std::ostringstream text;
  document.save(text, "", pugi::format_indent | pugi::format_no_empty_element_tags);
  const std::string empty = text.str();
  const std::size_t end = empty.rfind("</Grid>");
  return {"series.xmf", empty.substr(0, end) + "\n", "", empty.substr(end), xdmf_entry};
}

const std::array<IndexFormat, 2>& index_formats() {
  static const std::array formats{series_format(), xdmf_format()};
  return formats;
}

}  // namespace

Frame Frame::read(const fs::path& file) {
  const hdf5::Reader in(file);
  Frame frame{in.real("/spillway", "time"), in.point("/VTKHDF", "Origin"),
              in.point("/VTKHDF", "Spacing")};
  for (const std::string& path : in.arrays()) {
    if (!path.starts_with(array_group) || in.shape(path).size() < 3) continue;
    frame.arrays[fs::path(path).filename()] = {in.shape(path), in.value_bytes(path)};
  }
  if (frame.arrays.empty()) throw bad_input("{}: holds no field", file.string());
  return frame;
}

bool Frame::covers(const Frame& other) const {
  return origin == other.origin && spacing == other.spacing &&
         std::ranges::all_of(other.arrays, [&](const auto& array) {
           return arrays.contains(array.first) && arrays.at(array.first) == array.second;
         });
}

SeriesIndex::SeriesIndex(const fs::path& folder) : files_{folder, ".hdf"} {
  files_.remove_unfinished();
  for (const Index step : files_.steps()) {
    try {
      frames_[step] = Frame::read(files_.file(step));
    } catch (const Error& error) {
      unreadable_.emplace_back(error.what());
    }
  }
  if (!frames_.empty() || fs::exists(folder / index_formats().front().name)) write();
}

void SeriesIndex::add(Index step, const Frame& frame) {
  const auto exists = [&](const IndexFormat& f) { return fs::exists(files_.folder / f.name); };
  const bool is_listed = frames_.contains(step) && frames_.at(step).covers(frame);
  const bool follows = !frames_.empty() && step > frames_.rbegin()->first;
  frames_[step] = frame;
  if (!std::ranges::all_of(index_formats(), exists) || (!follows && !is_listed)) {
    write();
  } else if (follows) {
    extend(step, frame);
  }
}

void SeriesIndex::remove(const fs::path& folder) {
  std::error_code absent;
  for (const IndexFormat& format : index_formats()) {
    fs::remove(folder / format.name, absent);
    fs::remove(temporary_name(folder / format.name), absent);
  }
}

void SeriesIndex::write() const {
  for (const IndexFormat& format : index_formats()) {
    std::vector<std::string> entries;
    entries.reserve(frames_.size());
    for (const auto& [step, frame] : frames_) {
      entries.push_back(format.entry(files_.file(step).filename(), frame));
    }
    replace_file(
        files_.folder / format.name,
        fmt::format("{}{}{}", format.head, fmt::join(entries, format.separator), format.tail));
  }
}

// In place, so a frame costs the same however many came before. A resumed run writes both indexes
// afresh, which mends one that a crash has cut short.
void SeriesIndex::extend(Index step, const Frame& frame) const {
  for (const IndexFormat& format : index_formats()) {
    File out(files_.folder / format.name, O_WRONLY);
    out.replace_end(
        format.tail,
        format.separator + format.entry(files_.file(step).filename(), frame) + format.tail);
    out.close();
  }
}

}  // namespace spillway
