// What a run has to tell its user.
#pragma once

#include <string>
#include <vector>

namespace spillway {

// A line of the plan or of the results. One that is labelled "warning" also goes into the summary.
struct Fact {
  std::string label, text;

  static Fact warning(std::string text) { return {"warning", std::move(text)}; }
  [[nodiscard]] bool is_warning() const { return label == "warning"; }
};

using Facts = std::vector<Fact>;

}  // namespace spillway
