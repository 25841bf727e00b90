#include "io/input/stl.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "io/base/error.hpp"
#include "io/base/input_stream.hpp"
#include "io/base/quantities.hpp"
#include "io/base/text_file.hpp"
#include "io/base/words.hpp"
#include "io/input/word_stream.hpp"

namespace spillway {
namespace {

constexpr Index stl_header_bytes = 84, stl_record_bytes = 50;

void refuse_more_facets(Index count, const std::filesystem::path& file) {
  if (count <= Stl::max_triangles) return;
  throw bad_input(
      "{}: has more than the limit of {} triangles, or is no STL file; export it as STL, more "
      "coarsely",
      file.string(), format_count(Stl::max_triangles));
}

Stl read_binary_stl(InputStream& stream, Index count) {
  refuse_more_facets(count, stream.path());
  Stl stl{.solids = {""}};
  stream.seek(stl_header_bytes);
  std::array<std::byte, stl_record_bytes> record{};
  for (Index i = 0; i < count; ++i) {
    stream.read(record);
    std::array<float, 9> values{};
    std::memcpy(values.data(), &record[3 * sizeof(float)], sizeof values);
    Facet& facet = stl.facets.emplace_back();
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!std::isfinite(values[k])) {
        throw bad_input("{}: triangle {} has a coordinate that is not a number; export it again",
                        stream.path().string(), i + 1);
      }
      facet.corners[k / 3][k % 3] = values[k];
    }
  }
  return stl;
}

// Padding is harmless, but further triangles, or a second file, would be lost.
void refuse_uncounted_facets(InputStream& stream, Index count, Index surplus) {
  const std::string rest = stream.read_string(stl_header_bytes + stl_record_bytes);
  const bool has_records =
      surplus % stl_record_bytes == 0 || (surplus - stl_header_bytes) % stl_record_bytes == 0;
  const bool is_padding = std::ranges::all_of(rest, [&](char c) { return c == rest.front(); });
  if (surplus < stl_record_bytes || !has_records || is_padding ||
      rest.find('\0') == std::string::npos) {
    return;
  }
  throw bad_input(
      "{}: holds more triangles than the {} that its header counts; export it again, or give each "
      "part a file of its own",
      stream.path().string(), count);
}

class AsciiStl {
 public:
  explicit AsciiStl(const std::filesystem::path& file)
      : file_(file), words_(file, 300 * Stl::max_triangles) {}

  // Other words, such as a normal's numbers, are passed over.
  Stl read() && {
    bool follows_vertex = false;
    for (std::string word = next(); !word.empty(); word = next()) {
      if (word == "vertex") {
        add_vertex({number(), number(), number()});
      } else if (word == "endloop" || word == "endfacet") {
        end_loop();
      } else if (word == "facet") {
        end_loop();
        in_facet_ = true;
      } else if (word == "solid") {
        name_ = name();
      } else if (word == "endsolid") {
        name();
      } else if (follows_vertex && word.find_first_not_of("+-.,0123456789e") == std::string::npos) {
        throw error("a vertex has more than three numbers; export the file again");
      }
      if (word == "endfacet") in_facet_ = false;
      follows_vertex = word == "vertex";
    }
    if (in_facet_ || vertices_ > 0)
      throw error("the file ends inside a facet; copy or export it again");
    return std::move(stl_);
  }

 private:
  std::string next() { return lower_case(words_.next()); }

  // The rest of the line, unless the whole file is one line.
  std::string name() {
    constexpr std::string_view blanks = " \t\v\f\x1a";
    std::string_view line = words_.peek();
    line = line.substr(0, line.find_first_of("\r\n"));
    const std::string lower = lower_case(line);
    std::size_t end = std::min(lower.find(" facet normal"), lower.find("\tfacet"));
    if (end != std::string::npos) end = std::min(end, lower.rfind(" solid ", end));
    line = line.substr(0, end);
    words_.skip(line.size());
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(blanks)));
    return as_utf8(std::string(line.substr(0, line.find_last_not_of(blanks) + 1)));
  }

  // Some exporters write a plus sign, a decimal comma, or Fortran's exponent.
  double number() {
    const std::string given = next();
    std::string word = given.substr(given.starts_with('+') ? 1 : 0);
    std::ranges::replace(word, ',', '.');
    std::ranges::replace(word, 'd', 'e');
    double value = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value);
    if (parsed.ec != std::errc{} || parsed.ptr != word.data() + word.size() ||
        !std::isfinite(value)) {
      throw error(fmt::format(
          "a vertex needs three numbers, but has '{:.40}'; export the file again", given));
    }
    return value;
  }

  // A loop of more than three vertices becomes a fan of triangles.
  void add_vertex(const Point& vertex) {
    if (vertices_ == 0) first_ = vertex;
    if (++vertices_ >= 3) {
      const auto [entry, is_new] = numbers_.try_emplace(name_, static_cast<int>(numbers_.size()));
      if (is_new) stl_.solids.push_back(name_);
      stl_.facets.push_back({{first_, last_, vertex}, entry->second});
      refuse_more_facets(std::ssize(stl_.facets), file_);
    }
    last_ = vertex;
  }

  void end_loop() {
    if (vertices_ == 1 || vertices_ == 2)
      throw error("a facet has fewer than three vertices; export the file again");
    vertices_ = 0;
  }

  [[nodiscard]] Error error(const std::string& problem) const { return words_.error(problem); }

  std::filesystem::path file_;
  WordStream words_;
  std::string name_;
  std::map<std::string, int> numbers_;
  Index vertices_ = 0;  // Of the current loop.
  Point first_{}, last_{};
  bool in_facet_ = false;
  Stl stl_;
};

}  // namespace

// Many binary files begin with "solid" too, so the first word says nothing; the size does.
Stl read_stl(const std::filesystem::path& file) {
  InputStream stream(file);
  const std::string start = stream.read_string(stl_header_bytes + 4 * stl_record_bytes);
  std::uint32_t count = 0;
  if (std::ssize(start) >= stl_header_bytes)
    std::memcpy(&count, &start[stl_header_bytes - 4], sizeof count);
  // A count within the limit has a small last byte, which text never has.
  const bool is_binary = !has_utf16_mark(start) && std::ssize(start) >= stl_header_bytes &&
                         (count <= Stl::max_triangles || start.find('\0') != std::string::npos);
  Stl stl;
  if (is_binary) {
    refuse_more_facets(count, file);
    const Index expected = stl_header_bytes + count * stl_record_bytes,
                size = stream.size(expected);
    if (size < expected) {
      throw bad_input(
          "{}: holds {} bytes, but a binary STL of {} triangles has {}; copy or export it again",
          file.string(), size, count, expected);
    }
    // An exporter that writes to a pipe cannot go back to fill in the count.
    stl = read_binary_stl(stream, count > 0 ? count : (size - stl_header_bytes) / stl_record_bytes);
    if (count > 0) refuse_uncounted_facets(stream, count, size - expected);
  } else {
    stl = AsciiStl(file).read();
  }
  if (stl.facets.empty())
    throw bad_input("{}: holds no triangles; export the body as STL", file.string());
  return stl;
}

}  // namespace spillway
