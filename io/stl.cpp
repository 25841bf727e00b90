#include "io/stl.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "io/error.hpp"
#include "io/input_stream.hpp"
#include "io/quantities.hpp"
#include "io/text_file.hpp"
#include "io/words.hpp"

namespace spillway {
namespace {

constexpr Index stl_header_bytes = 84, stl_record_bytes = 50;
constexpr std::string_view stl_blanks = " \t\r\n\v\f\x1a";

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

class AsciiStl {
 public:
  explicit AsciiStl(const std::filesystem::path& file)
      : file_(file), text_(read_text(file, 300 * Stl::max_triangles)), left_(text_) {}

  Stl read() && {
    for (std::string word = next(); !word.empty(); word = next()) {
      if (word == "vertex") {
        loop_.push_back({number(), number(), number()});
      } else if (word == "endloop" || word == "endfacet") {
        end_loop();
      } else if (word == "facet") {
        in_facet_ = true;
      } else if (word == "solid") {
        name_ = name();
      } else if (word == "endsolid") {
        name();
      } else if (word == "normal") {
        for (int i = 0; i < 3; ++i) next();
      }
      if (word == "endfacet") in_facet_ = false;
    }
    if (in_facet_ || !loop_.empty())
      throw error("the file ends inside a facet; copy or export it again");
    return std::move(stl_);
  }

 private:
  std::string next() {
    left_.remove_prefix(std::min(left_.size(), left_.find_first_not_of(stl_blanks)));
    const std::string_view word = left_.substr(0, left_.find_first_of(stl_blanks));
    left_.remove_prefix(word.size());
    return lower_case(word);
  }

  // The rest of the line, unless the whole file is one line.
  std::string name() {
    constexpr std::size_t longest = 512;
    std::string_view line = left_.substr(0, longest);
    line = line.substr(0, std::min(line.find('\n'), lower_case(line).find(" facet normal")));
    left_.remove_prefix(line.size());
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(stl_blanks)));
    return as_utf8(std::string(line.substr(0, line.find_last_not_of(stl_blanks) + 1)));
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

  void end_loop() {
    if (loop_.empty()) return;
    if (loop_.size() < 3)
      throw error("a facet has fewer than three vertices; export the file again");
    const auto [entry, is_new] = numbers_.emplace(name_, static_cast<int>(numbers_.size()));
    if (is_new) stl_.solids.push_back(name_);
    for (std::size_t i = 2; i < loop_.size(); ++i)
      stl_.facets.push_back({{loop_[0], loop_[i - 1], loop_[i]}, entry->second});
    refuse_more_facets(std::ssize(stl_.facets), file_);
    loop_.clear();
  }

  [[nodiscard]] Error error(const std::string& problem) const {
    return bad_input("{}:{}: {}", file_.string(),
                     1 + std::count(text_.begin(), text_.end() - std::ssize(left_), '\n'), problem);
  }

  std::filesystem::path file_;
  std::string text_;
  std::string_view left_;
  std::string name_;
  std::map<std::string, int> numbers_;
  std::vector<Point> loop_;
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
  } else {
    stl = AsciiStl(file).read();
  }
  if (stl.facets.empty())
    throw bad_input("{}: holds no triangles; export the body as STL", file.string());
  return stl;
}

}  // namespace spillway
