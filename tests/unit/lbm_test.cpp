#include <cmath>

#include "kernels/lbm/collision.hpp"
#include "kernels/lbm/streaming.hpp"
#include "sim/physics/lbm/batch_statistics.hpp"
#include "sim/physics/lbm/extrapolation_control.hpp"
#include "sim/physics/lbm/settling.hpp"
#include "tests/catch.hpp"

namespace spillway::test {
namespace {

TEST_CASE("Rebuilt populations have the moments that they were built from") {
  const lbm::Moments<float> m{0.02F,  0.05F, -0.03F, 0.01F,  3e-3F,
                              -1e-3F, 2e-3F, 4e-4F,  -7e-4F, 9e-4F};
  const lbm::Populations<float> p = lbm::rebuild(m);
  const auto own = [&](int i) { return p.f[i]; };
  const auto raw = lbm::finish_cell(lbm::begin_cell(lbm::rising_layer<float>(own), own), own);
  for (int k = 0; k < lbm::moment_count; ++k) {
    const float pressure = k >= 4 && k < 7 ? m.rho / 3 : 0;
    CHECK(std::abs(lbm::moment(raw, k) - pressure - lbm::moment(m, k)) < 1e-8);
  }
}

TEST_CASE("The remaining error is not underestimated while a slow mode lasts") {
  const auto history = [](double n) {
    return 1 + 2 * std::exp(-n / 3) + 0.3 * std::exp(-n / 40) + 0.1 * std::exp(-n / 150);
  };
  std::vector<double> samples;
  while (samples.size() < 5000 && lbm::estimate_settling(samples, false).error > 1e-3) {
    samples.push_back(history(static_cast<double>(samples.size())));
  }
  CHECK(samples.back() - 1 < 1e-3);
  CHECK(samples.back() - 1 > 3e-4);
}

TEST_CASE("An oscillation does not pass for rest") {
  std::vector<double> samples;
  for (int n = 0; n < 400; ++n) {
    samples.push_back(1 + 0.05 * std::cos(n * 0.7));
    REQUIRE(lbm::estimate_settling(samples, false).error > 1e-2);
  }
}

TEST_CASE("A line through batch means is a drift, and two or more oscillations are not") {
  for (const int count : {16, 31}) {
    std::vector<double> means(count);
    for (int i = 0; i < count; ++i) means[i] = 7 - 3.0 * i / count;
    const auto [error, drift] = lbm::batch_statistics(means);
    CHECK(std::abs(drift + 3) < 1e-12);
    CHECK(std::abs(error - 3.0 / count * std::sqrt((count + 1) / 12.0)) < 1e-12);
    for (int radians = 13; radians < 50; ++radians) {
      for (int i = 0; i < count; ++i) means[i] = std::sin(radians * (i + 0.5) / count);
      CHECK(lbm::batch_statistics(means).drift == 0);
    }
  }
}

TEST_CASE("Extrapolations become rarer when sound grows or lasts, and not otherwise") {
  const auto period_after = [](double growth, double ripple) {
    lbm::ExtrapolationControl control;
    std::vector<double> flux{1};
    for (int n = 1; n <= 25; ++n) {
      flux.push_back(1 + 0.01 * std::exp(-n / 9.0) * std::cos(n / 7.0) +
                     ripple * std::sin(2.3 * n));
      if (n % 5 == 0) control.review(5000, std::pow(growth, n / 5), flux);
    }
    return control.extrapolation().every;
  };
  CHECK(period_after(0.5, 0) == 125);
  CHECK(period_after(1, 0.003) == 250);
  CHECK(period_after(3, 0) == 250);
}

}  // namespace
}  // namespace spillway::test
