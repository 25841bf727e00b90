#include "tests/fuzz/parsers.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

#include "io/base/file.hpp"
#include "io/input/array_source.hpp"
#include "io/input/described_array.hpp"
#include "io/input/number_table.hpp"
#include "io/input/picture_slice.hpp"
#include "io/input/segy.hpp"
#include "io/input/stl.hpp"

namespace spillway::fuzz {
namespace {

void require(bool promise, const char* what) {
  if (!promise) throw std::logic_error(what);
}

// One file in memory, filled anew by each call.
std::filesystem::path file_of(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", ::memfd_create("case", 0));
  File(path, O_WRONLY | O_TRUNC).write(bytes);
  return path;
}

// Reads a value in every way that a solver might.
void read_every_way(const Setting& setting) {
  const auto attempt = [](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      require(error.code() == Exit::bad_input, "a bad value is bad input");
    }
  };
  attempt([&] { require(std::isfinite(setting.number()), "numbers are finite"); });
  attempt([&] { require(setting.integer(0, 9) <= 9, "integers are in range"); });
  attempt([&] { require(setting.bytes() > 0, "sizes are positive"); });
  attempt([&] { require(setting.duration() > 0, "durations are positive"); });
  attempt([&] { require(setting.choice({"wall", "slip"}) < 2, "choices are known"); });
  attempt([&] { require(read_extent(setting).volume() > 0, "grids have cells"); });
  attempt([&] { setting.allow({"type", "value"}); });
}

// Lines that start with --set are overrides.
void deck(std::string_view bytes) {
  constexpr std::string_view flag = "\n--set ";
  std::vector<std::string> overrides;
  for (std::size_t at; (at = bytes.rfind(flag)) != std::string_view::npos;
       bytes = bytes.substr(0, at)) {
    overrides.emplace_back(bytes.substr(at + flag.size()));
  }
  const Deck loaded = Deck::load(file_of(bytes), overrides);
  for (const char* key : {"a", "b"}) read_every_way(loaded[key]);
  require(!loaded.text().empty(), "a deck can be written again");
  loaded.refuse_unused();
}

void expression(std::string_view bytes) {
  Expression formula(std::string(bytes), {{"speed", 40}});
  Expression copy = formula;
  const double value = formula({2, 3, 5}), again = copy({2, 3, 5});
  require(value == again || std::isnan(value), "a copy gives the same value");
}

void quantity(std::string_view bytes) {
  const auto size = parse_bytes(bytes);
  const auto seconds = parse_duration(bytes);
  if (!size && !seconds) throw bad_input("neither a size nor a duration");
  require(!size || (*size >= 0 && !format_bytes(*size).empty()), "sizes are not negative");
  require(!seconds || *seconds >= 0, "durations are not negative");
}

void table(std::string_view bytes) {
  const NumberTable numbers(file_of(bytes), {"x", "y", "z"}, 1000);
  std::vector<std::size_t> columns = numbers.columns();
  if (const auto x = numbers.column("x")) columns = {*x};
  for (std::size_t row = 0; row < numbers.rows(); ++row) {
    for (const std::size_t column : columns) {
      require(std::isfinite(numbers.number(row, column)), "numbers are finite");
    }
  }
}

void stl(std::string_view bytes) {
  const Stl mesh = read_stl(file_of(bytes));
  for (const Facet& facet : mesh.facets) {
    require(facet.solid < std::ssize(mesh.solids), "each facet is part of a solid");
    for (const Point& corner : facet.corners) {
      for (const double value : corner) require(std::isfinite(value), "corners are finite");
    }
  }
}

// A corner of the image, away from its origin where there is room.
void read_corner(Image& image) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.high.at(axis) = std::min(image.shape()[axis], 40);
    box.low.at(axis) = box.high.at(axis) / 4;
  }
  Index count = 0;
  image.read(box, [&](Cell at, int axis, std::span<const double> values) {
    for (int a = 0; a < 3; ++a) {
      const Index length = a == axis ? std::ssize(values) : 1;
      require(at.at(a) >= box.low.at(a) && at.at(a) + length <= box.high.at(a), "lines are inside");
    }
    count += std::ssize(values);
    return true;
  });
  require(count == box.extent().volume(), "each voxel is visited once");
}

void npy(std::string_view bytes) {
  const auto layout = read_npy_layout(file_of(bytes));
  if (!layout) throw bad_input("no .npy file");
  read_corner(*open_plain_image(*layout));
}

void tiff(std::string_view bytes) { read_corner(*open_tiff_image(file_of(bytes))); }

// A header may name any file, so only voxels that follow it are read.
void metaimage(std::string_view bytes) {
  const std::filesystem::path file = file_of(bytes);
  if (bytes.starts_with("NRRD") || read_metaimage_header(file).layout.file != file)
    throw bad_input("its voxels are elsewhere");
  const auto array = read_described_array(file);
  if (!array) throw bad_input("no MetaImage file");
  for (const double side : array->voxel.sides)
    require(side >= 0 && side < 1e10, "sides are lengths");
  read_corner(*open_plain_image(array->layout, array->voxel));
}

void png(std::string_view bytes) { read_corner(*open_png_image(file_of(bytes))); }
void bmp(std::string_view bytes) { read_corner(*open_bmp_image(file_of(bytes))); }

// As a line, or as a volume two traces wide if it can be one.
void segy_model(std::string_view bytes) {
  const std::filesystem::path file = file_of(bytes);
  const segy::Reader reader(file);
  if (reader.traces() * reader.samples() > MiB) throw bad_input("too slow to fuzz");
  const auto traces = static_cast<int>(reader.traces()), width = 2 - traces % 2;
  const Extent cells{width, traces / width, static_cast<int>(reader.samples())};
  const Deck field = Deck::parse("", "deck.toml", {"speed.file=" + file.string()});
  Index count = 0;
  open_segy_model(field["speed"], {cells})->read(Box::whole(cells), [&](Cell at, int, auto values) {
    require(at[0] < cells.x && at[1] < cells.y, "traces are inside the grid");
    count += std::ssize(values);
    return true;
  });
  require(count == cells.volume(), "each sample is visited once");
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{{"deck", deck},
                                                 {"expression", expression},
                                                 {"quantity", quantity},
                                                 {"table", table},
                                                 {"stl", stl},
                                                 {"npy", npy},
                                                 {"tiff", tiff},
                                                 {"segy", segy_model},
                                                 {"metaimage", metaimage},
                                                 {"png", png},
                                                 {"bmp", bmp}};
  return all;
}

bool accepts(Parser parser, std::string_view bytes) {
  try {
    parser(bytes);
    return true;
  } catch (const Error& error) {
    if (error.code() != Exit::bad_input) throw;
    return false;
  }
}

}  // namespace spillway::fuzz
