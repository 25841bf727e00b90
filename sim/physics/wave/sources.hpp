// The [[source]] tables.
#pragma once

#include "kernels/stencil/injection.hpp"
#include "sim/physics/wave/padded_grid.hpp"
#include "sim/physics/wave/wavelet.hpp"

namespace spillway::wave {

constexpr std::size_t max_sources = 4096;

struct Source {
  Point position;
  Wavelet wavelet;
  std::string place;  // Of its position in the deck.
};

// With `usual`, a lone source needs no position.
std::vector<Source> read_sources(const Setting& list, std::optional<Point> usual = {});

// Refuses one outside the model, or on a free face.
void require_source_position(const PaddedGrid& padded, const Point& position,
                             const std::function<std::string()>& place);

// Spreads each source over the samples around it, as a delta function. Source i follows signal i.
std::vector<stencil::Injection> spread(const std::vector<Source>& sources,
                                       const PaddedGrid& padded);

}  // namespace spillway::wave
