#include "sim/physics/wave/sources.hpp"

namespace spillway::wave {

std::vector<Source> read_sources(const Setting& list, std::optional<Point> usual) {
  const std::vector<Setting> tables = list.items();
  if (tables.size() > max_sources) {
    throw list.error("there are {} sources; the limit is {}", tables.size(), max_sources);
  }
  if (tables.size() > 1) usual.reset();
  std::vector<Source> sources;
  for (const Setting& table : tables) {
    table.allow({"position", "frequency", "delay", "wavelet", "amplitude"});
    sources.push_back({table["position"].vector(usual), Wavelet(table), table["position"].place()});
  }
  return sources;
}

void require_source_position(const PaddedGrid& padded, const Point& position,
                             const std::function<std::string()>& place) {
  padded.require_inside(position, place);
  if (!padded.is_on_free_face(position)) return;
  throw bad_input(
      "{}: lies on a free face, where the pressure is held at zero, so it would send out nothing; "
      "move it inside",
      place());
}

std::vector<stencil::Injection> spread(const std::vector<Source>& sources,
                                       const PaddedGrid& padded) {
  // The kernel multiplies by (c dt / h)^2. Along a flat axis a source is a line.
  const Grid& grid = padded.grid();
  double scale = grid.spacing[0] * grid.spacing[0];
  for (int axis = 0; axis < 3; ++axis) scale /= padded.is_flat(axis) ? 1 : grid.spacing.at(axis);

  std::vector<stencil::Injection> list;
  for (int signal = 0; const Source& source : sources) {
    require_source_position(padded, source.position, [&] { return source.place; });
    const auto taps = padded.taps(source.position);
    for (const Tap& z : taps[2]) {
      for (const Tap& y : taps[1]) {
        for (const Tap& x : taps[0]) {
          const double weight = scale * x.weight * y.weight * z.weight;
          if (weight != 0)
            list.push_back({{z.index, y.index * grid.cells.x + x.index}, signal, weight});
        }
      }
    }
    ++signal;
  }
  std::ranges::stable_sort(list, {}, &stencil::Injection::cell);
  return list;
}

}  // namespace spillway::wave
