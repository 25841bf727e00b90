#include "sim/physics/wave/shot_model.hpp"

#include "io/base/checksum.hpp"

namespace spillway::wave {
namespace {

// A checksum of the receivers and the wavelets. It is all that the checkpoints of the first release
// know of those files.
class ShotFingerprint final : public History {
 public:
  ShotFingerprint(const Shot& shot, const Receivers* receivers) {
    std::vector<Checksum> sums{receivers != nullptr ? checksum(receivers->positions()) : 0};
    for (const Source& source : shot.sources) sums.push_back(checksum(source.wavelet.samples()));
    value_ = static_cast<double>(checksum(sums) >> 11);  // It fits a double exactly.
  }

  void save(std::vector<double>& values) const override { values.push_back(value_); }
  void restore(Index /*step*/, HistoryReader& values) override {
    if (values.next(value_) == value_) return;
    throw bad_input(
        "cannot resume, since receivers.file or a source's wavelet file has changed. "
        "Restore it, or start anew with --overwrite or another --output");
  }

 private:
  double value_;
};

}  // namespace

const Receivers* build_shot(Shot shot, const std::shared_ptr<const Spread>& spread, int number,
                            Model& model) {
  const auto waves = std::make_shared<Acoustics>(model.problem, std::move(shot));
  const auto id = model.add_physics<stencil::Totals>(waves, waves->add_step());
  const PaddedGrid& padded = waves->shot().padded;
  for (const Source& source : waves->shot().sources)
    model.overhead.host_bytes += std::ssize(source.wavelet.samples()) * Index{sizeof(double)};
  if (waves->density()) {
    // While it is set up, a batch of the state has its densities beside it.
    model.overhead.host_bytes +=
        (2 * reach + 1) * padded.grid().cells.area() * Index{sizeof(double)} +
        std::min(model.problem.state_bytes() / 2, 128 * MiB);
  }

  model.quantities.push_back(waves->pressure());
  model.probe_taps = [&padded](int axis, double at) { return padded.taps(axis, at); };
  const auto cells = static_cast<double>(padded.model().cells.volume());
  model.monitors.push_back(
      monitor_of_sums(id, {"rms_pressure", "peak_pressure"}, [waves, cells](auto planes) {
        const stencil::Totals total = waves->totals_of(planes);
        return std::vector<double>{std::sqrt(total.squares / cells),
                                   std::max(std::abs(total.least), std::abs(total.most))};
      }));

  const auto receivers = spread ? model.add<Receivers>(spread, *waves, number) : nullptr;
  if (spread) spread->describe_to(model);
  // Checkpoints hold it ahead of the traces.
  model.histories.insert(model.histories.begin(),
                         std::make_shared<ShotFingerprint>(waves->shot(), receivers.get()));
  return receivers.get();
}

}  // namespace spillway::wave
