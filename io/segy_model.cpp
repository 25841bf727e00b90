// A field in a SEG-Y file: each trace is a column of cells along z.
#include <algorithm>

#include "io/array_source.hpp"
#include "io/segy.hpp"

namespace spillway {
namespace {

// Replaces each number by its rank among the distinct ones, and returns how many those are.
int rank_numbers(std::vector<int>& numbers) {
  std::vector<int> distinct = numbers;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (int& number : numbers) {
    number = static_cast<int>(std::ranges::lower_bound(distinct, number) - distinct.begin());
  }
  return static_cast<int>(distinct.size());
}

class SegyModel final : public ArraySource {
 public:
  SegyModel(const Setting& table, Extent cells)
      : name_(table["file"].input_file()), reader_(name_), cells_(cells) {
    if (table["shape"] && read_extent(table["shape"]) != cells) {
      throw table["shape"].error("differs from grid.cells; remove this key");
    }
    if (reader_.traces() > max_plane_cells) {
      throw table["file"].error("{} has {} traces; the limit is {}", name_, reader_.traces(),
                                max_plane_cells);
    }
    place_traces(table);
  }

  void read(PlaneRange planes, const LineVisitor& visit) override {
    std::vector<double> values(planes.size());
    for (Index trace = 0; trace < reader_.traces(); ++trace) {
      reader_.read(trace, planes.begin, values);
      if (!visit({x_[trace], y_[trace], planes.begin}, 2, values)) return;
    }
  }

  [[nodiscard]] bool keeps_planes_together() const override { return false; }

 private:
  // Crosslines count along x and inlines along y, unless `fastest` has y before x.
  void place_traces(const Setting& table) {
    const bool turned = table["fastest"].choice({"zxy", "zyx"}, 0) == 1;
    std::vector<int>&along = turned ? y_ : x_, &lines = turned ? x_ : y_;
    const int line_length = cells_[turned ? 1 : 0];
    read_line_numbers(table, lines, along);
    const int inlines = rank_numbers(lines), crosslines = rank_numbers(along);
    const bool is_volume =
        inlines > 1 && crosslines > 1 && Index{inlines} * crosslines == reader_.traces();
    const bool is_line = cells_.x == 1 || cells_.y == 1;

    if (reader_.traces() != cells_.area() || reader_.samples() != cells_.z ||
        (is_volume && !is_line && crosslines != line_length)) {
      const Index length = is_volume ? crosslines : reader_.traces(),
                  count = is_volume ? inlines : 1;
      throw table["file"].error(
          "{} has {} traces of {} samples, on {} inline(s) and {} crossline(s), but grid.cells is "
          "[{}, {}, {}]; set that to [{}, {}, {}]",
          name_, reader_.traces(), reader_.samples(), inlines, crosslines, cells_.x, cells_.y,
          cells_.z, turned ? count : length, turned ? length : count, reader_.samples());
    }
    if (is_volume && !is_line) return require_each_once(table);
    if (!is_line && inlines > 1 && crosslines > 1) throw no_volume(table);
    for (int trace = 0; trace < reader_.traces(); ++trace) {
      along[trace] = trace % line_length;
      lines[trace] = trace / line_length;
    }
  }

  void read_line_numbers(const Setting& table, std::vector<int>& inlines,
                         std::vector<int>& crosslines) {
    const auto word = [&](const char* key, segy::Word usual) {
      const Index last = segy::trace_header_bytes - usual.bytes + 1;
      return segy::Word{static_cast<int>(table[key].integer(1, last, usual.first_byte)),
                        usual.bytes};
    };
    const segy::Word inline_word = word("inline_byte", segy::trace_word::inline_number);
    const segy::Word crossline_word = word("crossline_byte", segy::trace_word::crossline_number);
    for (Index trace = 0; trace < reader_.traces(); ++trace) {
      const std::string header = reader_.trace_header(trace);
      inlines.push_back(static_cast<int>(reader_.get(header, inline_word)));
      crosslines.push_back(static_cast<int>(reader_.get(header, crossline_word)));
    }
  }

  void require_each_once(const Setting& table) const {
    std::vector<bool> seen(cells_.area());
    for (Index trace = 0; trace < reader_.traces(); ++trace) {
      const Index cell = Index{y_[trace]} * cells_.x + x_[trace];
      if (seen[cell]) throw no_volume(table);
      seen[cell] = true;
    }
  }

  [[nodiscard]] Error no_volume(const Setting& table) const {
    return table["file"].error(
        "the inline and crossline numbers in {} do not give each column of the grid one trace; if "
        "they are elsewhere in the trace headers, set inline_byte and crossline_byte",
        name_);
  }

  std::string name_;
  segy::Reader reader_;
  Extent cells_;
  std::vector<int> x_, y_;  // Of each trace.
};

}  // namespace

std::unique_ptr<ArraySource> open_segy_model(const Setting& table, Extent cells) {
  return std::make_unique<SegyModel>(table, cells);
}

}  // namespace spillway
