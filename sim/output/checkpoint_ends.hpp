// The part of a checkpoint that holds the fields of the kind `ends`. Each rank takes its own
// planes.
#pragma once

#include "io/hdf5/hdf5.hpp"
#include "sim/store/state.hpp"

namespace spillway {

void lay_out_ends(hdf5::Writer& out, const State& state);
void write_ends(hdf5::Writer& out, const State& state);

// Refuses a plane that does not match its checksum.
void read_ends(const hdf5::Reader& in, const std::filesystem::path& file, const State& state);

}  // namespace spillway
