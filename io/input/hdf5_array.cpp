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

class Hdf5Array final : public StoredArray {
 public:
  Hdf5Array(const Setting& table, Extent cells, std::optional<int> component)
      : reader_(UnpackedFile(table["file"].input_file()).name()),
        dataset_(choose_dataset(table, reader_)),
        stored_(cells),
        component_(component) {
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
    sizes_ = sizes;
    if (table["shape"] && read_extent(table["shape"]) != cells) {
      throw table["shape"].error("differs from that of the dataset {}; remove this key", dataset_);
    }
  }

  void read(const Box& box, const LineVisitor& visit) override {
    // Many planes at a time, so that compressed chunks are not unpacked once for each.
    const Extent n = box.extent();
    const auto most = static_cast<int>(std::max<Index>(1, batch_cells / n.area()));
    std::vector<double> batch;
    for (Box part = box; part.low[2] < box.high[2]; part.low[2] = part.high[2]) {
      part.high[2] = std::min(part.low[2] + most, box.high[2]);
      read_into(part, batch);
      for (Index row = 0; row < Index{n.y} * part.extent().z; ++row) {
        const Cell at{box.low[0], box.low[1] + static_cast<int>(row % n.y),
                      part.low[2] + static_cast<int>(row / n.y)};
        if (!visit(at, 0, std::span(batch).subspan(row * n.x, n.x))) return;
      }
    }
  }

  [[nodiscard]] bool keeps_layers_together(int axis) const override { return axis == 2; }

 private:
  static constexpr Index batch_cells = Index{1} << 23;

  // The dataset may lack the axes that have one cell, or have more such axes.
  void read_into(const Box& box, std::vector<double>& values) const {
    hdf5::Shape first, counts;
    for (int axis = 2; const Index size : sizes_) {
      while (size > 1 && stored_[axis] == 1) --axis;
      first.push_back(size > 1 ? box.low.at(axis) : 0);
      counts.push_back(size > 1 ? box.extent()[axis--] : 1);
    }
    if (component_) first.push_back(0), counts.push_back(3);
    const Index cells = box.extent().volume();
    values.resize(cells * (component_ ? 3 : 1));
    reader_.read(dataset_, ValueType::f64, first, counts, values.data());
    for (Index i = 0; component_ && i < cells; ++i) values[i] = values[3 * i + *component_];
  }

  hdf5::Reader reader_;
  std::string dataset_;
  Extent stored_;
  hdf5::Shape sizes_;  // Without the components.
  std::optional<int> component_;
};

}  // namespace

std::vector<Index> hdf5_array_sizes(const Setting& table) {
  const hdf5::Reader reader(UnpackedFile(table["file"].input_file()).name());
  return reader.shape(choose_dataset(table, reader));
}

std::unique_ptr<StoredArray> open_hdf5_array(const Setting& table, Extent cells,
                                             std::optional<int> component) {
  return std::make_unique<Hdf5Array>(table, cells, component);
}

}  // namespace spillway
