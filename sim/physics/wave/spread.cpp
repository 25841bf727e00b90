#include "sim/physics/wave/spread.hpp"

#include <fmt/ranges.h>

#include "kernels/wave/sampling.hpp"
#include "sim/physics/wave/time_step.hpp"

namespace spillway::wave {
namespace {

Index count_samples(const Deck& deck, const Shot& shot, double interval, Index stride) {
  const Setting setting = deck["receivers"]["interval"];
  if (std::abs(static_cast<double>(stride) * shot.time_step / interval - 1) > 1e-9) {
    throw setting.error(
        "is {}, which is not a whole number of steps of {}; set run.time_step to {:.12g}, or "
        "remove that",
        interval, shot.time_step, interval / std::ceil(interval / shot.time_step));
  }
  const Index samples = planned_steps(deck["run"], shot.time_step) / stride + 1;
  if (samples > segy::max_count) {
    throw setting.error(
        "the run would record {} samples, but a SEG-Y trace holds {}; make this {:.9g} or more",
        samples, segy::max_count,
        interval * static_cast<double>(divide_up(samples, segy::max_count)));
  }
  if (samples == 1 && shot.end_time > 0) {
    setting.warn(
        "is {:.6g}, but the run ends at time {:.6g}, so the traces hold only time 0; check its "
        "unit",
        interval, shot.end_time);
  }
  return samples;
}

Point first_sample(const Shot& shot, bool is_relative) {
  Point point = shot.padded.model().centre(0, 0, 0);
  const Axes axes = shot.padded.model().axes;
  if (is_relative) point.at(axes(0)) = point.at(axes(1)) = 0;
  return point;
}

// For the text header. It says nothing that depends on how the run is carried out.
WordList describe_run(const Deck& deck, const Shot& shot, std::size_t shots, bool is_relative) {
  const Grid model = shot.padded.model().in_users_axes();
  WordList lines{
      fmt::format("Shots: {}, with {}", shots,
                  is_relative ? "a spread that moves with the source" : "fixed receivers"),
      fmt::format("Acoustic, eighth order in space, {}, time step {:.9g} s",
                  shot.fp64 ? "fp64" : "fp32", shot.time_step),
      fmt::format("Model: {} x {} x {} samples, spacing {:.6g}", model.cells.x, model.cells.y,
                  model.cells.z, fmt::join(model.spacing, ", ")),
      fmt::format("First sample at {:.9g}", fmt::join(model.centre(0, 0, 0), ", ")),
      fmt::format("Speed: {:.6g} to {:.6g}", shot.speeds.least, shot.speeds.most),
      shot.has_density()
          ? fmt::format("Density: {:.6g} to {:.6g}", shot.densities.least, shot.densities.most)
          : "Density: uniform"};
  for (int axis = 0; axis < 3; ++axis)
    lines.push_back("Faces: " + shot.padded.describe_faces(shot.padded.model().axes(axis)));
  if (shot.padded.absorber().cells[0] > 0)
    lines.push_back(fmt::format("Absorber: {}", shot.padded.absorber().name()));
  if (const Setting aperture = deck["survey"]["aperture"])
    lines.push_back(fmt::format("Aperture: {:.6g}", aperture.number()));
  if (!shot.sources.empty()) {
    lines.push_back(fmt::format("Sources a shot: {}. The headers give the first one's position",
                                shot.sources.size()));
    lines.push_back("Its wavelet: " + shot.sources.front().wavelet.describe());
  }
  return lines;
}

}  // namespace

Spread::Spread(const Deck& deck, const Shot& shot, std::span<const Point> shots)
    : axes(shot.padded.model().axes),
      is_relative(deck["receivers"]["relative"].flag(false)),
      interval(deck["receivers"]["interval"].positive(shot.time_step)),
      stride(std::llround(interval / shot.time_step)),
      samples(count_samples(deck, shot, interval, stride)),
      table(deck["receivers"]["file"], shot.padded.model().cells, first_sample(shot, is_relative)),
      format({in_users_axes(shots, axes), in_users_axes(table.positions(), axes), is_relative,
              interval, shot.padded.model().in_users_axes(),
              describe_run(deck, shot, shots.size(), is_relative)}) {
  if (is_relative && shot.sources.empty())
    throw deck["receivers"]["relative"].error("needs a [[source]] to count from; add one");
}

Point Spread::position(std::size_t row, const Point& shot) const {
  Point point = table.positions()[row];
  for (const int axis : {axes(0), axes(1)}) point.at(axis) += is_relative ? shot.at(axis) : 0;
  return point;
}

void Spread::describe_to(Model& model) const {
  constexpr Index bookkeeping_per_receiver = 400;
  const Index values = count() * samples;
  Overhead& overhead = model.overhead;
  // A checkpoint holds the samples as doubles, and takes a second copy of those to sum them.
  overhead.host_bytes +=
      values * Index{sizeof(float) + 2 * sizeof(double)} + count() * bookkeeping_per_receiver;
  overhead.record_bytes += count() * most_taps * Index{sizeof(float)} / stride;
  overhead.history_bytes += values * Index{sizeof(double)};
  overhead.file_bytes += segy::gather_bytes(count(), samples);
  model.problem.observer_device_bytes +=
      count() * Index{sizeof(Footprint) + most_taps * sizeof(Patch)};

  model.facts.push_back(
      {"receivers", fmt::format("{}, each with {} samples {:.6g} apart; the traces take {}",
                                format_count(count()), format_count(samples), interval,
                                format_bytes(values * Index{sizeof(float)}))});
  if (segy::holds_interval(interval)) return;
  model.add_warnings(
      {fmt::format("the receivers' interval of {:.6g} is not a whole number of microseconds from 1 "
                   "to {}. traces.sgy holds it exactly only in a word of SEG-Y revision 2, which "
                   "many programs ignore; set receivers.interval",
                   interval, segy::max_count)});
}

}  // namespace spillway::wave
