// The role of a deck that stands for many shots. The deck's own model is that of the largest.
#pragma once

#include "sim/model/case.hpp"

namespace spillway {

// Shots count from 0 here, and from 1 wherever the user sees them.
class Survey {
 public:
  struct Outline {
    int shots = 0;
    Index traces_per_shot = 0, bytes_per_shot = 0;
    Extent cells;                // Of the whole model, in the user's axes.
    bool starts_at_rest = true;  // With a state of zeros.
    bool cuts_model = false;     // If so, the plan counts `model_bytes`.
    Index model_bytes = 0;       // What `keep_model` takes.
  };

  virtual ~Survey() = default;

  [[nodiscard]] virtual Outline outline() const = 0;

  // Keeps the model's files in memory as they are read.
  virtual void keep_model() = 0;

  // Two shots with the same grid and shown box have the same fields and constants.
  virtual void build(int shot, Model& empty) const = 0;

  // traces.sgy is this, and then the traces of each shot, from a model that has run to its end.
  [[nodiscard]] virtual std::string file_header() const = 0;
  [[nodiscard]] virtual std::string traces_of(const Model& shot) const = 0;
};

// Whether the deck asks for more than traces, which takes a folder of results for each shot.
inline bool has_shot_folders(const Settings& settings) {
  const TableKeys& tables = settings.tables;
  return settings.snapshots.is_on() || settings.checkpoints.is_on() || !settings.views.empty() ||
         (settings.monitor.is_on() &&
          (tables.monitor_every || tables.monitor_interval || !tables.probes.empty()));
}

}  // namespace spillway
