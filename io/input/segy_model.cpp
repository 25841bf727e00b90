// A field in a SEG-Y file: each trace is a column of cells along z.
#include "io/input/array_source.hpp"
#include "io/input/segy_placement.hpp"

namespace spillway {
namespace {

class SegyModel final : public StoredArray {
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

  void read(const Box& box, const LineVisitor& visit) override {
    std::vector<double> values(box.extent().z);
    for (Index trace = 0; trace < reader_.traces(); ++trace) {
      const auto [y, x] = std::div(columns_[trace], width_);
      if (x < box.low[0] || x >= box.high[0] || y < box.low[1] || y >= box.high[1]) continue;
      reader_.read(trace, box.low[2], values);
      if (!visit({x, y, box.low[2]}, 2, values)) return;
    }
  }

  [[nodiscard]] bool keeps_layers_together(int /*axis*/) const override { return false; }

 private:
  segy::Reader reader_;
  int width_;
  segy::Columns columns_;
};

}  // namespace

std::unique_ptr<StoredArray> open_segy_model(const Setting& table, const Grid& grid) {
  return std::make_unique<SegyModel>(table, grid);
}

}  // namespace spillway
