// A segmented scan through which something is driven along one axis. Permeability and conduction
// share it, and the keys that describe it.
#pragma once

#include "sim/geometry/bit_planes.hpp"
#include "sim/geometry/sample_survey.hpp"
#include "sim/model/model.hpp"

namespace spillway {

// What a table asks of its sample.
struct SampleRequest {
  // Allows the shared keys and the solver's own.
  SampleRequest(const Setting& table, WordList own_keys);

  // With all axes, the model serves only to check and plan the deck. Each axis then gets its own.
  bool all_axes;
  Axes axes;
  int axis;  // The engine's.
  bool periodic;
  double tolerance;

  [[nodiscard]] char axis_name() const { return axes.name(axis); }
  // "z", or "x, y and z in turn".
  [[nodiscard]] std::string axes_text() const;
  // Whether the `results` of a finished run are within the tolerance.
  [[nodiscard]] bool is_met_by(const Json& results) const;
};

class Sample {
 public:
  using Segment = std::function<Segmentation(const Scan&)>;

  Sample(const Setting& table, const SampleRequest& request, Lengths lengths,
         const Segment& segment);
  Sample(Sample&&) = delete;

  [[nodiscard]] const SampleRequest& request() const { return request_; }
  [[nodiscard]] const Scan& scan() const { return scan_; }
  [[nodiscard]] const Segmentation& segmentation() const { return segmentation_; }
  // Its cells, open or not.
  [[nodiscard]] Index volume() const { return volume_; }

  struct Fullest {
    Index cells = 0;
    Index of_one_colour = 0;  // Of a chessboard.
  };
  // The most open cells that a plane has. Reads the image, until one has more than `enough`.
  [[nodiscard]] Fullest fullest_plane(Index enough) const;

  // For the plan.
  [[nodiscard]] Facts facts() const;
  [[nodiscard]] Overhead overhead() const;

  // Reads this rank's planes, and keeps the open cells that are connected. Collective.
  Facts prepare(const Domain& domain);

  // These need `prepare`.
  [[nodiscard]] const BitPlanes& connected() const { return open_; }
  [[nodiscard]] Index connected_count() const { return connected_count_; }
  [[nodiscard]] double connected_share() const { return share(connected_count_); }
  [[nodiscard]] double share_of(Label phase) const { return share(survey_.cells_of(phase)); }
  // Only if there are phases.
  [[nodiscard]] const Label* labels(int z) const {
    return &labels_[(z - open_.planes().begin) * scan_.cells().area()];
  }
  // Why nothing crosses it, if so.
  [[nodiscard]] std::optional<std::string> blockage() const;

  // The porosities or the phases' shares, and the threshold.
  void report(Json& results) const;
  void write_files(const std::filesystem::path& folder) const;

 private:
  // Returns how many cells have a value that is not finite.
  Index read(PlaneRange planes);
  void keep(Cell start, int axis, std::span<Label> labels);
  void seal_outside(PlaneRange planes);
  [[nodiscard]] Facts core_warnings(const Domain& domain) const;
  [[nodiscard]] double share(Index count) const {
    return static_cast<double>(count) / static_cast<double>(volume_);
  }

  SampleRequest request_;
  std::string table_name_;
  Scan scan_;
  Segmentation segmentation_;
  SampleSurvey survey_;
  Index volume_;
  BitPlanes open_;
  std::vector<Label> labels_;
  Index connected_count_ = -1;
};

}  // namespace spillway
