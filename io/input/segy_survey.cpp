#include "io/input/segy_survey.hpp"

#include <algorithm>

namespace spillway::segy {
namespace {

// Revision 0 left the bytes of the CDP coordinates free, so they may hold anything.
bool tell_traces_apart(const Coordinates& traces) {
  constexpr double beyond_any_map = 1e8;
  const auto differs = [&](const MapPoint& at) { return at != traces.points.front(); };
  const auto is_on_map = [](const MapPoint& at) { return at.length() < beyond_any_map; };
  return std::ranges::any_of(traces.points, differs) &&
         std::ranges::all_of(traces.points, is_on_map);
}

Coordinates midpoints(Coordinates sources, const Coordinates& groups) {
  sources.name = "source and group";
  for (std::size_t i = 0; i < groups.points.size(); ++i) {
    MapPoint& at = sources.points[i];
    at = {(at.x + groups.points[i].x) / 2, (at.y + groups.points[i].y) / 2};
  }
  return sources;
}

}  // namespace

Ranks::Ranks(std::vector<int> numbers) : of_trace(std::move(numbers)) {
  std::vector<int> distinct = of_trace;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  count = static_cast<int>(distinct.size());
  for (int& number : of_trace)
    number = static_cast<int>(std::ranges::lower_bound(distinct, number) - distinct.begin());

  std::vector<Index> steps;
  for (int i = 1; i < count; ++i) steps.push_back(Index{distinct[i]} - distinct[i - 1]);
  const auto [least, most] = std::ranges::minmax_element(steps);
  if (!steps.empty() && *most >= 2 * *least) gap_after = distinct[most - steps.begin()];
}

Survey::Survey(Reader& reader, const Setting& table) {
  using namespace trace_word;
  const auto word = [&](const char* key, Word usual) {
    const Index last = trace_header_bytes - usual.bytes + 1;
    return Word{static_cast<int>(table[key].integer(1, last, usual.first_byte)), usual.bytes};
  };
  const std::array number_words{word("inline_byte", inline_number),
                                word("crossline_byte", crossline_number), cdp_number};
  constexpr std::array<std::array<Word, 2>, 3> point_words{
      {{cdp_x, cdp_y}, {source_x, source_y}, {receiver_x, receiver_y}}};
  std::array<std::vector<int>, 3> numbers;
  std::array<Coordinates, 3> found{{{.name = "CDP"}, {.name = "source"}, {.name = "group"}}};
  for (Index trace = 0; trace < reader.traces(); ++trace) {
    const std::string header = reader.trace_header(trace);
    const auto get = [&](Word at) { return static_cast<double>(reader.get(header, at)); };
    // A negative scalar divides.
    const double scalar = get(coordinate_scalar);
    const auto scaled = [&](double n) {
      return scalar < 0 ? n / -scalar : n * std::max(scalar, 1.0);
    };
    has_angles = has_angles || (get(coordinate_unit) >= 2 && get(coordinate_unit) <= 4);
    for (int k = 0; k < 3; ++k) {
      numbers[k].push_back(static_cast<int>(get(number_words[k])));
      found[k].points.push_back({scaled(get(point_words[k][0])), scaled(get(point_words[k][1]))});
      found[k].resolution = std::max(found[k].resolution, scaled(1));
    }
  }
  inlines = Ranks(std::move(numbers[0]));
  crosslines = Ranks(std::move(numbers[1]));
  cdp_numbers = Ranks(std::move(numbers[2]));

  const auto is_usable = [&](int k) {
    const auto holds_numbers = [&](Word at) {
      return at.first_byte == number_words[0].first_byte ||
             at.first_byte == number_words[1].first_byte;
    };
    return std::ranges::none_of(point_words[k], holds_numbers) && tell_traces_apart(found[k]);
  };
  if (is_usable(0)) coordinates.push_back(std::move(found[0]));
  if (is_usable(1) && is_usable(2)) {
    coordinates.push_back(midpoints(std::move(found[1]), found[2]));
  } else if (const int k = is_usable(1) ? 1 : 2; is_usable(k)) {
    coordinates.push_back(std::move(found[k]));
  }
}

}  // namespace spillway::segy
