#include "kernels/lbm/equilibrium.hpp"

#include <algorithm>

namespace spillway::lbm {
namespace {

template <class Storage>
std::optional<int> write_equilibrium_as(const Lattice& lattice, const FlowRow& row,
                                        typename Storage::Word* first) {
  using Real = typename Storage::Real;
  const Extent n = lattice.cells;
  const Quanta quanta = lattice.quanta;
  const auto [fx, fy, fz] = lattice.fluid<Real>().force;
  // The storage's own test is meant for the result of a step, and misses values far out of range.
  constexpr bool is_fixed = std::is_same_v<Storage, Fixed16>;
  const Real most_density = is_fixed ? quanta.density.range() : 1;
  const Real most = is_fixed ? quanta.momentum.range() : 1e6F;
  const auto holds = [](Real value, Real limit) { return int{std::abs(value) <= limit}; };
  // A few cells at a time, since the moments of one often lie a power of two apart and evict each
  // other.
  constexpr int run = 128;
  std::array<typename Storage::Word, std::size_t{Storage::words} * run> words;
  std::array<int, run> fits;
  for (int start = 0; start < n.x; start += run) {
    const int count = std::min(run, n.x - start);
    int fitting = 0;
    for (int i = 0; i < count; ++i) {
      const int x = start + i;
      const double ux = row[0][x], uy = row[1][x], uz = row[2][x], d = 1 + row[3][x];
      // Without the half force, odd and even steps would disagree for ever.
      const Moments<Real> m{Real(row[3][x]),       Real(d * ux + fx / 2), Real(d * uy + fy / 2),
                            Real(d * uz + fz / 2), Real(d * ux * ux),     Real(d * uy * uy),
                            Real(d * uz * uz),     Real(d * ux * uy),     Real(d * ux * uz),
                            Real(d * uy * uz)};
      fits[i] = int{store_cell<Storage>(m, &words[i], run, quanta)} & holds(m.rho, most_density) &
                holds(m.x, most) & holds(m.y, most) & holds(m.z, most);
      fitting += fits[i];
    }
    if (fitting < count) return start + static_cast<int>(std::ranges::find(fits, 0) - fits.begin());
    for (int k = 0; k < Storage::words; ++k)
      std::copy_n(&words[k * run], count, first + k * n.area() + start);
  }
  return {};
}

}  // namespace

std::optional<int> write_equilibrium(const Lattice& lattice, const FlowRow& row, std::byte* plane,
                                     int y) {
  return with_storage(lattice.precision, [&]<class Storage>(Storage) {
    auto* const words = reinterpret_cast<typename Storage::Word*>(plane);
    return write_equilibrium_as<Storage>(lattice, row, words + Index{y} * lattice.cells.x);
  });
}

}  // namespace spillway::lbm
