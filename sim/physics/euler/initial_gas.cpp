#include "sim/physics/euler/initial_gas.hpp"

#include "sim/physics/euler/gas_deck.hpp"

namespace spillway::euler {
namespace {

// The output function of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

// In the order of a primitive state.
std::vector<FieldFormula> read_fields(const Setting& table, const Grid& grid, bool has_scalar,
                                      std::optional<double> fallback, Sign sign) {
  std::vector<FieldFormula> fields{FieldFormula(table["density"], grid, fallback, sign)};
  std::ranges::move(read_vector_field(table["velocity"]), std::back_inserter(fields));
  fields.emplace_back(table["pressure"], grid, fallback, sign);
  if (has_scalar) fields.emplace_back(table["scalar"], grid, 0);
  return fields;
}

}  // namespace

InitialGas::InitialGas(const Setting& table, const Grid& grid, const Setup& setup)
    : grid_(grid), setup_(setup), place_(table.place()) {
  table.allow({"density", "velocity", "pressure", "scalar", "noise"});
  fields_ = read_fields(table, grid, setup.has_scalar, {}, Sign::positive);
  if (const Setting noise = table["noise"]) {
    noise.allow({"density", "velocity", "pressure", "seed"});
    noise_ = read_fields(noise, grid, false, 0, Sign::any);
    seed_ = noise["seed"].integer(0, Index{1} << 53, 0);
    if (noise["seed"] && !noise["density"] && !noise["velocity"] && !noise["pressure"]) {
      noise["seed"].warn("has no effect without an amplitude; give density, velocity or pressure");
    }
  }
  const auto sample = [&](const Point& at) {
    State state{};
    for (std::size_t f = 0; f < fields_.size(); ++f) state.at(f) = fields_[f](at);
    for (std::size_t f = 0; f < noise_.size(); ++f) {
      survey_.noise.at(f) = std::max(survey_.noise.at(f), std::abs(noise_[f](at)));
    }
    require_usable(state, at);
    survey_.include(setup.gas, state);
    sampled_rate_ = std::max(sampled_rate_, signal_rate(setup.gas, state));
  };
  sample_cells(grid, sample);
  // The middle is where a blast usually is.
  const Cell middle{grid.cells.x / 2, grid.cells.y / 2, grid.cells.z / 2};
  sample(grid.centre(middle[0], middle[1], middle[2]));
}

WordList InitialGas::rounding_warnings() const {
  if (setup_.fp64) return {};
  GasSurvey survey = survey_;
  for (const auto& sides : setup_.bounds.inflow) {
    for (const State& inflow : sides) {
      if (is_positive(inflow)) survey.include(setup_.gas, inflow);
    }
  }
  // The sample may have seen only the tail of a narrow pulse, so every cell is read before a
  // warning is given.
  if (faint_signals(setup_, survey).empty()) return {};
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    survey.ranges.at(f).include(fields_[f].range(grid_));
  }
  return faint_signals(setup_, survey);
}

void InitialGas::require_usable(const State& state, const Point& at) const {
  const std::string why = is_positive(state) ? why_unusable(setup_, state)
                                             : "the noise leaves a density or pressure that is "
                                               "not positive; lower its amplitude";
  if (why.empty()) return;
  throw bad_input("{}: at {}, {}", place_, grid_.axes.labelled(at), why);
}

// A function of the seed, the field and the cell, in the user's axes, so it does not matter who
// fills which rows.
void InitialGas::add_noise(int field, int y, int z, std::span<const double> amplitudes,
                           std::span<double> row) const {
  const int axis = field - field::velocity;
  const int named = axis >= 0 && axis < 3 ? field::velocity + grid_.axes(axis) : field;
  const std::uint64_t stream = scrambled(scrambled(seed_) + named);
  const Extent n = grid_.axes(grid_.cells);
  const auto strides = grid_.axes(std::array<Index, 3>{1, n.x, n.area()});
  const Index first = z * strides[2] + y * strides[1];
  for (Index x = 0; x < std::ssize(row); ++x) {
    const std::uint64_t bits = scrambled(stream ^ scrambled(first + x * strides[0]));
    row[x] += amplitudes[x] * (static_cast<double>(bits >> 11) * 0x1p-52 - 1);
  }
}

void InitialGas::write(const RingView& to, PlaneRange planes) const {
  const Extent n = grid_.cells;
  for_rows(n.y, planes, [&]() -> RowWorker {
    return [&, fields = fields_, noise = noise_, amplitudes = std::vector<double>(n.x),
            values = std::vector<double>(Index{field::with_scalar} * n.x)](int y, int z) mutable {
      const int count = static_cast<int>(fields.size());
      for (int f = 0; f < count; ++f) {
        const auto row = std::span(values).subspan(Index{f} * n.x, n.x);
        fields[f].fill_row(grid_, y, z, row);
        if (f >= std::ssize(noise)) continue;
        noise[f].fill_row(grid_, y, z, amplitudes);
        add_noise(f, y, z, amplitudes, row);
      }
      const auto store = [&](auto* row) {
        for (int x = 0; x < n.x; ++x) {
          const State state = read_cell<field::with_scalar>(&values[x], n.x);
          require_usable(state, grid_.centre(x, y, z));
          const auto conserved = to_conserved(setup_.gas, state);
          for (int f = 0; f < count; ++f) row[f * n.area() + x] = conserved[f];
        }
      };
      const Index row = Index{y} * n.x;
      setup_.fp64 ? store(to.plane<double>(z) + row) : store(to.plane<float>(z) + row);
    };
  });
}

}  // namespace spillway::euler
