#include "io/input/array_reader.hpp"

#include "io/base/input_stream.hpp"

namespace spillway {

void read_lines(const ArrayLayout& layout, const Box& box, const LineVisitor& visit) {
  InputStream stream(layout.file);
  read_lines(stream, layout, box, visit);
}

void read_lines(InputStream& stream, const ArrayLayout& layout, const Box& box,
                const LineVisitor& visit) {
  if (box.extent().volume() <= 0) return;
  const auto [fast, middle, slow] = layout.fastest;
  const Index width = layout.element.bytes;
  std::vector<double> values(box.extent()[fast]);
  std::vector<std::byte> bytes(values.size() * width);
  Index position = 0;
  Cell at = box.low;
  for (; at.at(slow) < box.high.at(slow); ++at.at(slow)) {
    for (at.at(middle) = box.low.at(middle); at.at(middle) < box.high.at(middle); ++at.at(middle)) {
      const Index line = Index{at.at(slow)} * layout.shape[middle] + at.at(middle);
      position = layout.offset + (line * layout.shape[fast] + at.at(fast)) * width;
      stream.seek(position);
      stream.read(bytes);
      layout.element.decode(bytes.data(), values);
      if (!visit(at, fast, values)) return;
    }
  }
  // Reading past the end makes zlib check the file's CRC.
  if (position + std::ssize(bytes) == layout.file_bytes()) stream.read_some(bytes);
}

}  // namespace spillway
