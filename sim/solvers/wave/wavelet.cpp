#include "sim/solvers/wave/wavelet.hpp"

#include <utility>

#include "io/array_reader.hpp"
#include "io/input_stream.hpp"
#include "io/number_table.hpp"
#include "sim/solvers/wave/sinc.hpp"

namespace spillway::wave {
namespace {

std::vector<double> read_text_samples(const Setting& file) {
  const NumberTable table(file.input_file());
  if (table.columns() != 1) {
    throw file.error("{} has {} columns; give one value on each line", table.place(0),
                     table.columns());
  }
  std::vector<double> samples(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) samples[row] = table.number(row, 0);
  return samples;
}

std::vector<double> read_binary_samples(const Setting& table, Index bytes) {
  const std::string dtype = table["dtype"] ? lower_case(table["dtype"].text()) : "float32";
  const ElementType type = ElementType::named(dtype).value_or(ElementType{});
  const Index count = std::clamp<Index>(bytes / type.bytes, 1, Wavelet::max_samples);
  const ArrayLayout layout =
      read_array_layout(table["file"], table, type, Extent{static_cast<int>(count), 1, 1});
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
  const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const bool has_controls = std::ranges::any_of(start, [](unsigned char c) { return c < '\t'; });
  const bool is_binary = table["dtype"] || table["byte_order"] || (has_controls && !is_utf16);
  return is_binary ? read_binary_samples(table, stream.size(-1)) : read_text_samples(table["file"]);
}

}  // namespace

Wavelet::Wavelet(const Setting& source) : amplitude_(source["amplitude"].number(1)) {
  const Setting table = source["wavelet"];
  if (static_cast<bool>(table) == static_cast<bool>(source["frequency"])) {
    throw source.error(
        "give either frequency, for a Ricker wavelet, or wavelet = {{ file, interval }}");
  }
  if (!table) {
    frequency_ = source["frequency"].positive();
    delay_ = source["delay"].non_negative(1.5 / frequency_);
    return;
  }
  table.allow({"file", "interval", "dtype", "byte_order"});
  interval_ = table["interval"].positive();
  delay_ = source["delay"].non_negative(0);
  samples_ = read_samples(table);

  // By Parseval's theorem, the mean square frequency is that of the slope over that of the value.
  double values = 0, slopes = 0, last = 0;
  for (const double sample : samples_) {
    values += sample * sample;
    slopes += std::pow(sample - std::exchange(last, sample), 2);
  }
  if (!std::isnormal(values))
    throw table["file"].error("holds only zeros or is out of range; check it");
  const double ricker_ratio = std::sqrt(1.25);
  frequency_ = std::sqrt((slopes + last * last) / values) / (2 * std::numbers::pi * interval_) /
               ricker_ratio;
}

double Wavelet::operator()(double time) const {
  if (samples_.empty()) {
    constexpr double died_away = 60;
    const double a = std::pow(std::numbers::pi * frequency_ * (time - delay_), 2);
    return a > died_away ? 0 : amplitude_ * (1 - 2 * a) * std::exp(-a);
  }
  const double at = (time - delay_) / interval_;
  if (at < -most_taps || at > static_cast<double>(samples_.size() + most_taps)) return 0;
  double sum = 0;
  for (const Tap& tap : sinc_taps(at)) {
    if (tap.index >= 0 && tap.index < std::ssize(samples_)) sum += tap.weight * samples_[tap.index];
  }
  return amplitude_ * sum;
}

}  // namespace spillway::wave
