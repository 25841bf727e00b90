// A field in a SEG-Y file: each trace is a column of cells along z.
#include "io/input/array_source.hpp"
#include "io/input/segy_placement.hpp"

namespace spillway {
namespace {

class SegyModel final : public ArraySource {
 public:
  SegyModel(const Setting& table, const Grid& grid)
      : reader_(table["file"].input_file()), width_(grid.cells.x) {
    if (table["shape"] && read_extent(table["shape"]) != grid.cells) {
      throw table["shape"].error("differs from grid.cells; remove this key");
    }
    if (reader_.traces() > max_plane_cells) {
      throw table["file"].error("{} has {} traces; the limit is {}",
                                table["file"].input_file().string(), reader_.traces(),
                                max_plane_cells);
    }
    columns_ = segy::place_traces(reader_, table, grid);
  }

  void read(PlaneRange planes, const LineVisitor& visit) override {
    std::vector<double> values(planes.size());
    for (Index trace = 0; trace < reader_.traces(); ++trace) {
      reader_.read(trace, planes.begin, values);
      const int column = columns_[trace];
      if (!visit({column % width_, column / width_, planes.begin}, 2, values)) return;
    }
  }

  [[nodiscard]] bool keeps_planes_together() const override { return false; }

 private:
  segy::Reader reader_;
  int width_;
  segy::Columns columns_;
};

}  // namespace

std::unique_ptr<ArraySource> open_segy_model(const Setting& table, const Grid& grid) {
  return std::make_unique<SegyModel>(table, grid);
}

}  // namespace spillway
