// From the text of a formula to the code that kernels run.
#pragma once

#include "io/deck/expression.hpp"

namespace spillway {

// The text must be one that `Expression` accepts. Refuses one with too many terms.
Formula compile_formula(const std::string& text, const Parameters& parameters, Axes axes = {});

}  // namespace spillway
