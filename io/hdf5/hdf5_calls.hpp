// What the HDF5 reader and writer share. No other file includes this.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <numeric>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "io/hdf5/hdf5.hpp"

namespace spillway::hdf5 {

// One call of more than 2 GiB has failed in several versions of the libraries.
constexpr Index max_call_bytes = GiB;

// The properties with which every file is opened.
Handle file_access();

// Turns a failed call into an error that names the file and the library's innermost reason.
struct Checker {
  const std::filesystem::path& file;
  Exit code;

  template <class Status>
  Status operator()(Status status) const {
    if (status >= 0) return status;
    std::string reason;
    const auto keep_first = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
      *static_cast<std::string*>(text) = error->desc;
      return 1;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
    std::erase(reason, '\n');
    throw Error(code, fmt::format("{}: cannot be {}: {}", file.string(),
                                  code == Exit::failed ? "written" : "read", reason));
  }
};

hid_t native(ValueType type);
Handle string_type(std::size_t length, H5T_cset_t encoding);
std::vector<hsize_t> dimensions(hid_t space, const Checker& check);

// Selects pieces of a block in `space`, and calls `move(memory space, byte offset)` for each. One
// that is too large is cut along its slowest dimension that is still whole.
template <class Move>
void in_pieces(hid_t space, std::vector<hsize_t> start, std::vector<hsize_t> count, Index element,
               Index offset, const Checker& check, const Move& move) {
  const Index bytes =
      std::accumulate(count.begin(), count.end(), element, std::multiplies<Index>());
  if (bytes == 0) return;
  if (bytes <= max_call_bytes) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    move(memory, offset);
    return;
  }
  const auto cut = std::ranges::find_if(count, [](hsize_t n) { return n > 1; }) - count.begin();
  const hsize_t whole = count[cut], half = whole / 2;
  count[cut] = half;
  in_pieces(space, start, count, element, offset, check, move);
  start[cut] += half;
  count[cut] = whole - half;
  in_pieces(space, start, count, element, offset + bytes / Index(whole) * Index(half), check, move);
}

template <class Move>
void for_rows(hid_t space, Index first, Index rows, Index element, const Checker& check,
              const Move& move) {
  std::vector<hsize_t> count = dimensions(space, check);
  std::vector<hsize_t> start(count.size());
  start.at(0) = first;
  count.at(0) = rows;
  in_pieces(space, start, count, element, 0, check, move);
}

}  // namespace spillway::hdf5
