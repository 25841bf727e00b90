#pragma once

#include <bit>

#include "kernels/common/hd.hpp"

namespace spillway {

// Divides numbers below 2^31 by multiplying. A true division takes twenty instructions.
class Divider {
 public:
  explicit Divider(unsigned divisor)
      : shift_(31 + std::bit_width(divisor - 1)), factor_((1ULL << shift_) / divisor + 1) {}

  SPILLWAY_HD unsigned operator()(unsigned number) const { return number * factor_ >> shift_; }

 private:
  int shift_;
  unsigned long long factor_;
};

}  // namespace spillway
