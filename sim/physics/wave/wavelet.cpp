#include "sim/physics/wave/wavelet.hpp"

#include <algorithm>
#include <utility>

#include "io/base/input_stream.hpp"
#include "io/base/text_file.hpp"
#include "io/input/array_reader.hpp"
#include "io/input/number_table.hpp"
#include "sim/physics/common/time_course.hpp"
#include "sim/physics/wave/sinc.hpp"

namespace spillway::wave {
namespace {

// Times may be rounded, and in a unit a thousand times smaller, as milliseconds are.
void require_interval(const NumberTable& table, std::size_t times, const Setting& interval) {
  if (table.rows() < 2) return;
  const double start = table.number(0, times);
  const double step = (table.number(table.rows() - 1, times) - start) / double(table.rows() - 1);
  const double ratio = step / interval.positive();
  if (std::abs(ratio - 1) > 0.01 && std::abs(ratio / 1000 - 1) > 0.01) {
    throw interval.error("is {}, but the times from {} on are {:.6g} apart; make them agree",
                         interval.positive(), table.place(0), step);
  }
  for (std::size_t row = 1; row < table.rows(); ++row) {
    if (std::abs((table.number(row, times) - start) / step - double(row)) < 0.25) continue;
    throw bad_input("{}: the times are not evenly spaced; resample the wavelet", table.place(row));
  }
}

Error only_times(const Setting& wavelet) {
  return wavelet["file"].error("{} holds times, but no amplitudes; give the wavelet's values",
                               wavelet["file"].input_file().string());
}

// Whether the values rise by `interval` throughout, as times with no header do.
bool rises_by(const std::vector<double>& values, double interval) {
  const auto is_off = [&](double a, double b) { return std::abs((b - a) / interval - 1) > 0.01; };
  return values.size() > 3 && std::ranges::adjacent_find(values, is_off) == values.end();
}

// The one that is named for the values, or else the only one beside the times.
std::size_t value_column(const NumberTable& table, const Setting& wavelet) {
  std::vector<std::size_t> columns = table.columns();
  for (const char* name : {"time", "t"}) {
    const auto times = table.column(name);
    if (!times || columns.size() == 1) continue;
    require_interval(table, *times, wavelet["interval"]);
    std::erase(columns, *times);
  }
  for (const char* name : {"amplitude", "value"}) {
    if (const auto values = table.column(name)) return *values;
  }
  if (columns.size() == 1) return columns.front();
  throw wavelet["file"].error(
      "{} has {} columns; give one value on each line, with a decimal point, or name the column "
      "amplitude in a row above",
      table.place(0), table.columns().size());
}

std::vector<double> read_text_samples(const Setting& wavelet) {
  const NumberTable table(wavelet["file"].input_file(), {"amplitude", "value", "time", "t"},
                          Wavelet::max_samples);
  const std::size_t column = value_column(table, wavelet);
  std::vector<double> samples(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) samples[row] = table.number(row, column);
  if (const auto& doubt = table.doubt()) wavelet["file"].warn("{}", *doubt);
  // A title such as "Time series" names the column too, but a wavelet does not only rise.
  const bool is_time = table.column("time") == column || table.column("t") == column;
  if (is_time && std::ranges::is_sorted(samples) && samples.front() < samples.back()) {
    throw only_times(wavelet);
  }
  return samples;
}

std::vector<double> read_binary_samples(const Setting& table, Index bytes) {
  const std::string dtype = table["dtype"] ? lower_case(table["dtype"].text()) : "float32";
  const ElementType type = ElementType::named(dtype).value_or(ElementType{});
  const std::filesystem::path file = table["file"].input_file();
  if (bytes / type.bytes > Wavelet::max_samples && !read_npy_layout(file)) {
    throw table["file"].error("{} has more than the limit of {} samples; shorten it", file.string(),
                              format_count(Wavelet::max_samples));
  }
  const Index count = std::clamp<Index>(bytes / type.bytes, 1, Wavelet::max_samples);
  const ArrayLayout layout =
      read_array_layout(file, table, type, Extent{static_cast<int>(count), 1, 1});
  const Extent n = layout.shape;
  if (n.volume() != std::max({n.x, n.y, n.z})) {
    throw table["file"].error("holds {} x {} x {} values; give one row of them", n.z, n.y, n.x);
  }
  std::vector<double> samples;
  read_lines(layout, Box::whole(n), [&](Cell, int, std::span<const double> values) {
    samples.insert(samples.end(), values.begin(), values.end());
    return true;
  });
  const auto bad =
      std::ranges::find_if(samples, [](double value) { return !std::isfinite(value); });
  if (bad == samples.end()) return samples;
  throw table["file"].error("sample {} of {} is not a finite number; check dtype and byte_order",
                            bad - samples.begin(), layout.file.string());
}

std::vector<double> read_samples(const Setting& table) {
  InputStream stream(table["file"].input_file());
  const std::string start = stream.read_string(4 * KiB);
  const bool is_binary = table["dtype"] || table["byte_order"] || !is_meant_as_text(start);
  return is_binary ? read_binary_samples(table, stream.size()) : read_text_samples(table);
}

// A formula that grows without bound is taken at a time of 1.
double peak_of(FieldFormula formula) {
  return std::abs(formula({}, course_of(formula, std::vector<Point>(1)).peak_time));
}

}  // namespace

Wavelet::Wavelet(const Setting& source) {
  const FieldFormula amplitude(source["amplitude"].of_time(1));
  amplitude_ = amplitude.compiled();
  highest_amplitude_ = peak_of(amplitude);
  const Setting table = source["wavelet"];
  const bool is_formula = table && !table.is_table() && source["frequency"];
  if (table && !is_formula) table.allow({"file", "interval", "dtype", "byte_order"});
  if (is_formula) {
    const FieldFormula formula(table.of_time());
    if (!formula.is_timed()) throw table.error("must be a formula of t, or {{ file, interval }}");
    formula_ = formula.compiled();
    frequency_ = source["frequency"].positive();
    onset_ = delay_ = source["delay"].non_negative(0);
    peak_ = peak_of(formula);
    return;
  }
  if (static_cast<bool>(table) == static_cast<bool>(source["frequency"])) {
    throw source.error(
        "give either frequency, for a Ricker wavelet, or wavelet = {{ file, interval }}; a wavelet "
        "that is a formula of t needs frequency too");
  }
  if (!table) {
    frequency_ = source["frequency"].positive();
    delay_ = source["delay"].non_negative(1.5 / frequency_);
    onset_ = delay_ - 1 / frequency_;
    return;
  }
  interval_ = table["interval"].positive();
  delay_ = source["delay"].non_negative(0);
  samples_ = read_samples(table);
  if (rises_by(samples_, interval_) || rises_by(samples_, 1000 * interval_))
    throw only_times(table);

  // By Parseval's theorem, the mean square frequency is that of the slope over that of the value.
  double values = 0, slopes = 0, last = 0;
  for (const double sample : samples_) {
    values += sample * sample;
    slopes += std::pow(sample - std::exchange(last, sample), 2);
  }
  if (!std::isnormal(values))
    throw table["file"].error("holds only zeros or is out of range; check it");
  peak_ = std::abs(std::ranges::max(samples_, {}, [](double v) { return std::abs(v); }));
  const auto first =
      std::ranges::find_if(samples_, [&](double v) { return std::abs(v) >= peak_ / 1000; });
  onset_ = delay_ + static_cast<double>(first - samples_.begin() - 1) * interval_;
  const double ricker_ratio = std::sqrt(1.25);
  frequency_ = std::sqrt((slopes + last * last) / values) / (2 * std::numbers::pi * interval_) /
               ricker_ratio;
}

std::string Wavelet::describe() const {
  const bool is_ricker = !formula_ && samples_.empty();
  return fmt::format("{}, {:.4g} Hz, {} at {:.6g} s",
                     is_ricker ? "Ricker" : (formula_ ? "a formula" : "from a file"), frequency_,
                     is_ricker ? "with its peak" : "starting", delay_);
}

double Wavelet::operator()(double time) const {
  return amplitude_.at_time(time)(0, 0, 0) * shape(time);
}

double Wavelet::shape(double time) const {
  if (formula_) return time < delay_ ? 0 : formula_->at_time(time - delay_)(0, 0, 0);
  if (samples_.empty()) {
    constexpr double died_away = 60;
    const double a = std::pow(std::numbers::pi * frequency_ * (time - delay_), 2);
    return a > died_away ? 0 : (1 - 2 * a) * std::exp(-a);
  }
  const double at = (time - delay_) / interval_;
  if (at < -most_taps || at > static_cast<double>(samples_.size() + most_taps)) return 0;
  double sum = 0;
  for (const Tap& tap : sinc_taps(at)) {
    if (tap.index >= 0 && tap.index < std::ssize(samples_)) sum += tap.weight * samples_[tap.index];
  }
  return sum;
}

}  // namespace spillway::wave
