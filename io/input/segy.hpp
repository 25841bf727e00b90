// The layout of SEG-Y files, revisions 0 to 2.
#pragma once

#include "io/base/input_stream.hpp"
#include "io/input/array_layout.hpp"

namespace spillway::segy {

constexpr Index text_header_bytes = 3200, file_header_bytes = 3600, trace_header_bytes = 240;

// An integer in a header. Bytes count from 1, as in the standard.
struct Word {
  int first_byte, bytes;
};

// In the file's header.
namespace file_word {
constexpr Word ensemble_traces{3213, 2}, interval{3217, 2}, recorded_interval{3219, 2},
    samples{3221, 2}, recorded_samples{3223, 2}, format{3225, 2}, sorting{3229, 2},
    length_unit{3255, 2}, long_samples{3269, 4}, exact_interval{3273, 8}, byte_order{3297, 4},
    revision{3501, 1}, minor_revision{3502, 1}, fixed_length{3503, 2}, extended_headers{3505, 2},
    extra_trace_headers{3507, 4}, trailers{3529, 4};
}

// In a trace's header.
namespace trace_word {
constexpr Word number_in_line{1, 4}, number_in_file{5, 4}, record{9, 4}, channel{13, 4},
    source_point{17, 4}, cdp_number{21, 4}, kind{29, 2}, use{35, 2}, offset{37, 4},
    receiver_elevation{41, 4}, source_depth{49, 4}, elevation_scalar{69, 2},
    coordinate_scalar{71, 2}, source_x{73, 4}, source_y{77, 4}, receiver_x{81, 4},
    receiver_y{85, 4}, coordinate_unit{89, 2}, samples{115, 2}, interval{117, 2}, cdp_x{181, 4},
    cdp_y{185, 4}, inline_number{189, 4}, crossline_number{193, 4}, value_unit{203, 2};
}

// ASCII text in upper case, in IBM code page 37.
std::string to_ebcdic(std::string_view text);

// An IBM System/360 float, whose fraction need not be normalised.
double from_ibm(std::uint32_t bits);

// .sgy or .segy in any letter case, with or without .gz.
bool has_its_extension(const std::filesystem::path& file);
// From the first bytes of a file: a text header, then a known sample format.
bool looks_like_it(std::string_view start);

// A file of traces of one length.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& file);

  [[nodiscard]] Index traces() const { return traces_; }
  [[nodiscard]] Index samples() const { return samples_; }
  // As the binary header states it, in a unit that depends on the writer.
  [[nodiscard]] Index sample_interval() const { return sample_interval_; }
  [[nodiscard]] bool is_in_feet() const { return is_in_feet_; }

  // These are quickest in the order of the file.
  [[nodiscard]] std::string trace_header(Index trace);
  void read(Index trace, Index first_sample, std::span<double> values);

  // A signed integer in the file's byte order.
  [[nodiscard]] Index get(std::string_view header, Word word) const;

 private:
  [[nodiscard]] Index count_extra_trace_headers(const std::string& header) const;
  void find_traces(const std::string& header);
  [[nodiscard]] Index count_extended_headers(const std::string& header);
  [[nodiscard]] Index trace_bytes() const { return header_bytes_ + samples_ * element_.bytes; }

  InputStream stream_;
  ElementType element_;
  bool is_ibm_ = false, is_in_feet_ = false;
  Index first_trace_ = 0, header_bytes_ = trace_header_bytes;
  Index traces_ = 0, samples_ = 0, sample_interval_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace spillway::segy
