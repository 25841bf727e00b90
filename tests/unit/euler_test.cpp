#include <random>

#include "kernels/euler/flux.hpp"
#include "kernels/euler/reconstruction.hpp"
#include "sim/model/clock.hpp"
#include "tests/catch.hpp"

namespace spillway::euler {
namespace {

using Five = Primitive<double, 5>;
constexpr Gas<double> air{1.4, 0.4, 2.5};

Five exact_flux(const Five& w) {
  const double mass = w[0] * w[1];
  const double enthalpy = 3.5 * w[4] / w[0] + (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]) / 2;
  return {mass, mass * w[1] + w[4], mass * w[2], mass * w[3], mass * enthalpy};
}

void check_close(const Five& found, const Five& expected) {
  for (int f = 0; f < 5; ++f) CHECK(std::abs(found[f] - expected[f]) < 1e-13);
}

Five hllc_of(const Five& left, const Five& right) {
  return hllc(air, left, right, outer_waves(air, left, right));
}

Five hll_of(const Five& left, const Five& right) {
  return hll(air, left, right, outer_waves(air, left, right));
}

TEST_CASE("HLL is exact for uniform gas and supersonic flow, and lets nothing through a mirror") {
  const Five gas{1.5, 0.4, 0.2, -0.7, 0.9}, fast{1, 3, 0, 0, 1};
  check_close(hll_of(gas, gas), exact_flux(gas));
  check_close(hll_of(fast, Five{2, 4, 1, 0, 0.5}), exact_flux(fast));
  const Five wall = hll_of(gas, Five{1.5, -0.4, 0.2, -0.7, 0.9});
  for (const int f : {0, 2, 3, 4}) CHECK(wall[f] == 0);
}

TEST_CASE("HLLC is exact for uniform gas, a contact and supersonic flow") {
  for (const double speed : {-3.0, -0.4, 0.0, 0.4, 3.0}) {
    const Five left{1.5, speed, 0.2, -0.7, 0.9}, right{0.3, speed, -1, 0.1, 0.9};
    check_close(hllc_of(left, left), exact_flux(left));
    check_close(hllc_of(left, right), exact_flux(speed < 0 ? right : left));
  }
  check_close(hllc_of(Five{1, 3, 0, 0, 1}, Five{2, 4, 1, 0, 0.5}), exact_flux({1, 3, 0, 0, 1}));
}

TEST_CASE("Faces are positive however rough the cells are") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> spread(-1, 1);
  int fallbacks = 0, not_positive = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<Five, 5> row{};
    for (Five& w : row) {
      w = {std::exp(20 * spread(random)), spread(random), 0, 0, std::exp(20 * spread(random))};
    }
    const auto cells = [&](int f, int i) { return row.at(2 + i).at(f); };
    for (const auto& faces :
         {linear_faces<double, 5>(air, cells), weno_faces<double, 5>(air, cells)}) {
      fallbacks += faces.is_high_order ? 0 : 1;
      not_positive += is_positive(faces.low) && is_positive(faces.high) ? 0 : 1;
    }
  }
  CHECK(not_positive == 0);
  CHECK(fallbacks > 0);
}

// The lengths of the first intervals, if the rate grows by a fixed factor with each step.
std::vector<Index> interval_lengths(double growth) {
  Clock clock({.cfl = CflRule{}});
  double rate = 1;
  clock.start(rate);
  std::vector<Index> lengths;
  for (Index step = 0; lengths.size() < 6; step += lengths.back()) {
    CHECK(clock.time_step() == 0.5 / rate);
    std::vector<double> rates(lengths.emplace_back(clock.horizon(step) - step));
    for (double& next : rates) next = rate *= growth;
    clock.accept(step, rates);
  }
  return lengths;
}

TEST_CASE("Intervals double from one step, but stay short while signals quicken") {
  CHECK(interval_lengths(1) == std::vector<Index>{1, 2, 4, 8, 16, 16});
  CHECK(interval_lengths(1.05) == std::vector<Index>{1, 2, 4, 4, 4, 4});
  CHECK(interval_lengths(1.5) == std::vector<Index>{1, 1, 1, 1, 1, 1});
}

}  // namespace
}  // namespace spillway::euler
