#include "sim/physics/common/steady_state.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

namespace spillway {
namespace {

constexpr Index first_sample_steps = 100, samples_per_test = 5, most_samples = 200;
// Before this step, a sound wave that dies away may still look like one that does not.
constexpr Index first_stall_step = 100'000;

// Samples thin out as the run goes on, so that no more than `most_samples` are kept.
Index sample_steps(Index step) {
  Index steps = first_sample_steps;
  while (step > steps * most_samples) steps *= 2;
  return steps;
}

double spread_of(std::span<const double> samples) {
  const auto [least, most] = std::ranges::minmax(samples);
  return most - least;
}

double mean_of(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

struct Unsettled {
  double error = 0;
  std::string column;
  bool only_swings = false;
};

// The samples of one monitor's columns.
class Gauge final : public Diagnostic, public History {
 public:
  explicit Gauge(Monitor monitor)
      : monitor_(std::move(monitor)), columns_(monitor_.columns.size()) {}

  std::unique_ptr<Observer> observer(const ObserverContext& context) override {
    return monitor_.observer(context, OutputInterval(first_sample_steps),
                             std::bind_front(&Gauge::add, this));
  }

  [[nodiscard]] std::vector<Unsettled> unsettled() const {
    if (step_ < 0) return {{INFINITY, monitor_.columns.front()}};
    std::vector<double> latest(columns_.size());
    std::ranges::transform(columns_, latest.begin(),
                           [](const auto& column) { return column.back(); });
    const std::vector<double> scales = monitor_.scales(latest);
    std::vector<Unsettled> found;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const double left = std::isinf(scales[i]) ? 0 : change_left(columns_[i]);
      if (left > 0)
        found.push_back({left / scales[i], monitor_.columns[i], only_swings(columns_[i])});
    }
    return found;
  }

  void save(std::vector<double>& values) const override {
    values.insert(values.end(),
                  {static_cast<double>(step_), static_cast<double>(columns_[0].size())});
    for (const auto& column : columns_) values.insert(values.end(), column.begin(), column.end());
  }

  void restore(Index /*step*/, HistoryReader& values) override {
    step_ = static_cast<Index>(values.next(-1));
    const auto count = static_cast<std::size_t>(values.next(0));
    for (auto& column : columns_) {
      const std::span saved = values.take(count);
      column.assign(saved.begin(), saved.end());
    }
  }

 private:
  void add(Index step, std::span<const double> row) {
    if (step <= step_ || step % sample_steps(step) != 0) return;
    for (std::size_t i = 0; std::vector<double>& column : columns_) {
      if (sample_steps(step) > sample_steps(step_)) {
        for (std::size_t k = 0; 2 * k < column.size(); ++k) column[k] = column[2 * k];
        column.resize((column.size() + 1) / 2);
      }
      column.push_back(row[i++]);
    }
    step_ = step;
  }

  Monitor monitor_;
  std::vector<std::vector<double>> columns_;
  Index step_ = -1;  // Of the latest sample.
};

class SteadyState final : public StopCriterion, public Diagnostic {
 public:
  SteadyState(double tolerance, Index first_test, std::vector<std::shared_ptr<Gauge>> gauges)
      : tolerance_(tolerance), first_test_(first_test), gauges_(std::move(gauges)) {}

  [[nodiscard]] Convergence convergence(Index step) const override {
    const Index between = samples_per_test * sample_steps(step + 1);
    const Unsettled most = worst(step);
    const double error = most.error;
    const bool is_test = step % (samples_per_test * sample_steps(step)) == 0;
    // As if the error had fallen at one rate from the start.
    const double end =
        error < 1 ? static_cast<double>(step) * std::log(tolerance_) / std::log(error) : INFINITY;
    const Index next_test = (step / between + 1) * between;
    return {.reached = is_test && error <= tolerance_,
            .has_stalled = is_test && error > tolerance_ && has_stalled(step),
            .next_test = next_test,
            .likely_end = std::max(first_step_at(end, 1), next_test),
            .status = std::isinf(error) ? "too early to tell how steady it is"
                                        : fmt::format("{} may still change by {:.2g} of its scale",
                                                      most.column, error)};
  }

  [[nodiscard]] bool is_met_by(const Json& results) const override {
    return results.value("converged", false) && results.at("estimated_error") <= tolerance_;
  }

  Facts report(Index step, Json& results) const override {
    const Convergence now = convergence(step);
    results["converged"] = now.reached;
    results["estimated_error"] = std::min(worst(step).error, 1.0);
    if (!now.reached) return {};
    return {{"steady", fmt::format("no result should change by more than {:.2g} of its scale",
                                   worst(step).error)}};
  }

 private:
  [[nodiscard]] Unsettled worst(Index step) const {
    Unsettled worst{step < first_test_ ? INFINITY : 0};
    for (const auto& gauge : gauges_) {
      for (const Unsettled& result : gauge->unsettled())
        worst = std::ranges::max(worst, result, {}, &Unsettled::error);
    }
    return worst;
  }

  [[nodiscard]] bool has_stalled(Index step) const {
    // `only_swings` looks at the last four fifths of the run, and the deck must be at rest in them.
    if (step < first_stall_step || step / 3 < first_test_) return false;
    return std::ranges::all_of(gauges_, [&](const auto& gauge) {
      return std::ranges::all_of(gauge->unsettled(), [&](const Unsettled& result) {
        return result.error <= tolerance_ || result.only_swings;
      });
    });
  }

  double tolerance_;
  Index first_test_;
  std::vector<std::shared_ptr<Gauge>> gauges_;
};

}  // namespace

// A slow mode changes little between samples and still has far to go. So the spread of the last
// fifth of the samples, over that of the fifth before, is taken as its decay, and the rest of that
// series is summed. Noise and oscillations go nowhere, and count by their spread alone.
double change_left(std::span<const double> samples) {
  // While faster modes still count, the ratio is smaller than the slowest mode's.
  constexpr double safety = 2.5, largest_ratio = 0.98;
  const std::size_t window = samples.size() / 5;
  if (window < 4) return INFINITY;
  const auto both = samples.last(2 * window + 1), recent = both.last(window + 1);
  const double earlier = spread_of(both.first(window + 1)), later = spread_of(recent);
  const double trend = mean_of(recent.last(window / 2)) - mean_of(recent.first(window / 2));
  if (std::abs(trend) <= 0.3 * later) return std::max(later, earlier / 2);
  const double ratio = later < largest_ratio * earlier ? later / earlier : largest_ratio;
  return std::max(later, safety * later * ratio / (1 - ratio));
}

bool only_swings(std::span<const double> samples) {
  const std::size_t window = 2 * samples.size() / 5;
  if (window < 8) return false;
  const auto earlier = samples.last(2 * window).first(window), later = samples.last(window);
  return spread_of(later) >= 0.8 * spread_of(earlier) &&
         std::abs(mean_of(later) - mean_of(earlier)) <= 0.1 * spread_of(later);
}

void add_steady_state(const Deck& deck, Model& model, std::vector<Monitor> others,
                      double settles_at) {
  const Setting key = deck["run"]["steady"];
  if (!key) return;
  const double tolerance = key.positive();
  if (tolerance >= 1)
    throw key.error("is {}, but it is a relative tolerance, such as 1e-4", tolerance);
  if (std::isinf(settles_at))
    throw key.error(
        "a formula of t in this deck never settles, so the run cannot; remove this key");

  std::ranges::copy_if(model.monitors, std::back_inserter(others),
                       [](const Monitor& m) { return m.scales != nullptr; });
  std::vector<std::shared_ptr<Gauge>> gauges;
  for (const Monitor& monitor : others) {
    if (monitor.columns.empty()) continue;
    gauges.push_back(model.add<Gauge>(monitor));
    model.overhead.history_bytes +=
        (most_samples + 3) * std::ssize(monitor.columns) * Index{sizeof(double)};
  }
  // Some histories take all the values that are left, so these go first.
  std::rotate(model.histories.begin(), model.histories.end() - std::ssize(gauges),
              model.histories.end());
  // The samples that are judged must all lie after the deck's last change.
  model.add<SteadyState>(tolerance, first_step_at(settles_at / 0.6, model.problem.time_step),
                         std::move(gauges));
  model.add_facts(
      {{"steady", fmt::format("the run ends once its results have settled to {:g}", tolerance)}});
}

}  // namespace spillway
