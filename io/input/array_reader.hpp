// Reads part of an array in file order, a line at a time, so that its size does not matter.
#pragma once

#include <functional>

#include "io/input/array_layout.hpp"

namespace spillway {

class InputStream;

// Values of consecutive cells along `axis`, from `start` on. Return false to stop reading.
using LineVisitor = std::function<bool(Cell start, int axis, std::span<const double> values)>;

void read_lines(const ArrayLayout& layout, const Box& box, const LineVisitor& visit);

// From a stream that stays open, so that boxes in file order unpack a gzipped file only once.
void read_lines(InputStream& stream, const ArrayLayout& layout, const Box& box,
                const LineVisitor& visit);

}  // namespace spillway
