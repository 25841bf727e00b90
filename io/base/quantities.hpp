// Sizes and durations, as people write and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/common/hd.hpp"

namespace spillway {

constexpr Index KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

// "8 GiB", "1.5GB" or "4096". A bare K, M, G or T is binary, as in Slurm.
std::optional<Index> parse_bytes(std::string_view text);

// Seconds in "[d-]hh:mm:ss".
std::optional<double> parse_duration(std::string_view text);

std::string format_bytes(Index bytes);
std::string format_duration(double seconds);

// 1234567 as "1,234,567".
std::string format_count(Index count);

}  // namespace spillway
