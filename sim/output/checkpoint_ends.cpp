#include "sim/output/checkpoint_ends.hpp"

#include "io/base/checksum.hpp"

namespace spillway {
namespace {

struct SavedEnds {
  SavedEnds(const State& state, const EndStore& store)
      : field(state.context().problem.fields[store.id()]),
        owned(store.among(state.context().domain.owned())),
        values("/state/" + field.name),
        checksums("/checksums/" + field.name) {
    const Extent n = state.context().problem.grid.cells;
    shape = {n.z - field.gap.size(), field.components, n.y, n.x};
  }

  const Field& field;
  PlaneRange owned;
  std::string values, checksums;
  hdf5::Shape shape;
};

}  // namespace

void lay_out_ends(hdf5::Writer& out, const State& state) {
  for (const EndStore& store : state.ends()) {
    const SavedEnds saved(state, store);
    out.dataset(saved.values, saved.field.type, saved.shape);
    out.dataset(saved.checksums, ValueType::u64, {saved.shape.front()});
  }
}

void write_ends(hdf5::Writer& out, const State& state) {
  for (const EndStore& store : state.ends()) {
    const SavedEnds saved(state, store);
    for (int i = saved.owned.begin; i < saved.owned.end; ++i) {
      const std::vector<std::byte> plane = store.read({i, i + 1});
      const Checksum sum = checksum(plane);
      out.write(saved.values, i, 1, plane.data());
      out.write(saved.checksums, i, 1, &sum);
    }
  }
}

void read_ends(const hdf5::Reader& in, const std::filesystem::path& file, const State& state) {
  for (const EndStore& store : state.ends()) {
    const SavedEnds saved(state, store);
    if (in.shape(saved.values) != saved.shape)
      throw bad_input("{}: it holds a grid of another shape", file.string());
    std::vector<std::byte> plane(store.view().plane_bytes);
    for (int i = saved.owned.begin; i < saved.owned.end; ++i) {
      Checksum sum = 0;
      in.read(saved.values, saved.field.type, i, 1, plane.data());
      in.read(saved.checksums, ValueType::u64, i, 1, &sum);
      if (checksum(plane) != sum) {
        throw bad_input("{}: plane {} of {} does not match its checksum", file.string(), i,
                        saved.field.name);
      }
      store.write(i, plane);
    }
  }
}

}  // namespace spillway
