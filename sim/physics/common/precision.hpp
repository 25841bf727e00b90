// What FP32 and FP64 can hold, for the checks that solvers make of a deck.
#pragma once

#include <limits>
#include <string>

namespace spillway {

struct Precision {
  bool fp64 = false;

  [[nodiscard]] const char* name() const { return fp64 ? "FP64" : "FP32"; }

  // The most that rounding changes a value by, as a share of it.
  [[nodiscard]] double rounding() const { return fp64 ? 0x1p-53 : 0x1p-24; }

  // In FP64 this leaves room for the monitor's sum over all cells.
  [[nodiscard]] double largest() const { return fp64 ? 1e290 : std::numeric_limits<float>::max(); }

  // Adds the choice of FP64 to some advice, if that is still open.
  [[nodiscard]] std::string or_fp64(const std::string& advice) const {
    return fp64 ? advice : advice + ", or set run.precision to \"fp64\"";
  }
};

}  // namespace spillway
