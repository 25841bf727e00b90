// A field in an HDF5 dataset, such as one of a snapshot.
#include <algorithm>

#include "io/hdf5/hdf5.hpp"
#include "io/input/array_source.hpp"
#include "io/input/unpacked_file.hpp"

namespace spillway {
namespace {

// The one that is named, in full or by its last part; else the only one, or the key's namesake.
std::string choose_dataset(const Setting& table, const hdf5::Reader& reader) {
  const Setting setting = table["dataset"];
  const std::string name =
      setting ? setting.text() : table.key().substr(table.key().rfind('.') + 1);
  std::string path = name.starts_with('/') ? name : "/" + name;
  WordList all = reader.arrays(), matches;
  if (!setting && all.size() == 1) return all.front();
  if (setting && reader.has(path)) return path;
  std::ranges::copy_if(all, std::back_inserter(matches),
                       [&](const std::string& found) { return found.ends_with(path); });
  if (matches.size() == 1) return matches.front();
  const std::string file = table["file"].input_file().string();
  if (all.empty()) throw table["file"].error("{} holds no array of numbers", file);
  all.resize(std::min<std::size_t>(all.size(), 12));
  throw setting.error("{} has no single dataset called '{}'; give one such as {}", file, name,
                      one_of(all));
}

class Hdf5Array final : public ArraySource {
 public:
  Hdf5Array(const Setting& table, Extent cells, std::optional<int> component)
      : reader_(UnpackedFile(table["file"].input_file()).name()),
        dataset_(choose_dataset(table, reader_)),
        cells_(cells),
        stored_(cells),
        component_(component.value_or(0)),
        components_(component ? 3 : 1) {
    hdf5::Shape sizes = reader_.shape(dataset_);
    if (sizes.empty() || (component && (sizes.size() < 2 || sizes.back() != 3))) {
      throw table.error("the dataset {} is not an array indexed [z, y, x{}]", dataset_,
                        component ? ", component" : "");
    }
    if (component) sizes.pop_back();
    // A snapshot repeats an axis that is one cell thick.
    const Extent repeated{std::max(cells.x, 2), std::max(cells.y, 2), std::max(cells.z, 2)};
    if (reader_.has("/spillway") && sizes == hdf5::Shape{repeated.z, repeated.y, repeated.x}) {
      stored_ = repeated;
    }
    require_shape(table["file"], sizes, stored_);
    row_cells_ = stored_.volume() / sizes.front();
    if (table["shape"] && read_extent(table["shape"]) != cells) {
      throw table["shape"].error("differs from that of the dataset {}; remove this key", dataset_);
    }
  }

  void read(PlaneRange planes, const LineVisitor& visit) override {
    // Many planes at a time, so that compressed chunks are not unpacked once for each.
    const auto most = static_cast<int>(std::max<Index>(1, batch_cells / stored_.area()));
    std::vector<double> batch, line(cells_.x);
    for (int first = planes.begin; first < planes.end; first += most) {
      const int end = std::min(first + most, planes.end);
      const Index first_row = first * stored_.area() / row_cells_;
      const Index rows = divide_up(end * stored_.area(), row_cells_) - first_row;
      batch.resize(rows * row_cells_ * components_);
      reader_.read(dataset_, ValueType::f64, first_row, rows, batch.data());
      for (int z = first; z < end; ++z) {
        for (int y = 0; y < cells_.y; ++y) {
          const Index start = z * stored_.area() + Index{y} * stored_.x - first_row * row_cells_;
          for (int x = 0; x < cells_.x; ++x)
            line[x] = batch[(start + x) * components_ + component_];
          if (!visit({0, y, z}, 0, line)) return;
        }
      }
    }
  }

  [[nodiscard]] bool keeps_planes_together() const override { return true; }

 private:
  static constexpr Index batch_cells = Index{1} << 23;

  hdf5::Reader reader_;
  std::string dataset_;
  Extent cells_, stored_;
  int component_, components_;
  Index row_cells_ = 1;  // For each index along the dataset's first dimension.
};

}  // namespace

std::unique_ptr<ArraySource> open_hdf5_array(const Setting& table, Extent cells,
                                             std::optional<int> component) {
  return std::make_unique<Hdf5Array>(table, cells, component);
}

}  // namespace spillway
