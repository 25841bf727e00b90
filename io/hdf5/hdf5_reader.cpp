#include <cstring>

#include "io/base/interruption.hpp"
#include "io/hdf5/hdf5_calls.hpp"

namespace spillway::hdf5 {

Reader::Reader(std::filesystem::path file) : path_(std::move(file)) {
  const Checker check{path_, Exit::bad_input};
  file_ = Handle(check(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, file_access())));
}

bool Reader::has(const std::string& path) const {
  return Handle(H5Oopen(file_, path.c_str(), H5P_DEFAULT)) >= 0;
}

std::vector<std::string> Reader::arrays() const {
  const Checker check{path_, Exit::bad_input};
  const auto add = [](hid_t file, const char* name, const H5L_info_t*, void* list) -> herr_t {
    const Handle set(H5Dopen2(file, name, H5P_DEFAULT));
    if (set < 0 || H5Sget_simple_extent_ndims(Handle(H5Dget_space(set))) < 1) return 0;
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(set)));
    if (kind == H5T_INTEGER || kind == H5T_FLOAT) {
      static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    }
    return 0;
  };
  std::vector<std::string> paths;
  check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, add, &paths));
  return paths;
}

Shape Reader::shape(const std::string& path) const {
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const auto sizes = dimensions(Handle(check(H5Dget_space(set))), check);
  return {sizes.begin(), sizes.end()};
}

int Reader::value_bytes(const std::string& path) const {
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  return static_cast<int>(H5Tget_size(Handle(check(H5Dget_type(set)))));
}

std::string Reader::text(const std::string& path) const {
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const std::size_t length = H5Tget_size(Handle(check(H5Dget_type(set))));
  if (!shape(path).empty() || length > max_call_bytes) {
    throw bad_input("{}: {} is not text", path_.string(), path);
  }
  std::string text(length, '\0');
  check(
      H5Dread(set, string_type(length, H5T_CSET_UTF8), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  text.resize(std::strlen(text.c_str()));
  return text;
}

void Reader::read_attribute(const std::string& path, const std::string& name, ValueType type,
                            int count, void* values) const {
  const Checker check{path_, Exit::bad_input};
  const Handle attribute(
      check(H5Aopen_by_name(file_, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  if (H5Sget_simple_extent_npoints(Handle(check(H5Aget_space(attribute)))) != count) {
    throw bad_input("{}: the attribute {} does not have {} value(s)", path_.string(), name, count);
  }
  check(H5Aread(attribute, native(type), values));
}

Index Reader::integer(const std::string& path, const std::string& attribute) const {
  Index value = 0;
  read_attribute(path, attribute, ValueType::i64, 1, &value);
  return value;
}

double Reader::real(const std::string& path, const std::string& attribute) const {
  double value = 0;
  read_attribute(path, attribute, ValueType::f64, 1, &value);
  return value;
}

Point Reader::point(const std::string& path, const std::string& attribute) const {
  Point value{};
  read_attribute(path, attribute, ValueType::f64, 3, value.data());
  return value;
}

void Reader::read(const std::string& path, ValueType type, const Shape& first, const Shape& counts,
                  void* data) const {
  check_interruption();
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const Handle space(check(H5Dget_space(set)));
  const std::vector<hsize_t> start(first.begin(), first.end()), sizes(counts.begin(), counts.end());
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
  const Handle memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  check(H5Dread(set, native(type), memory, space, H5P_DEFAULT, data));
}

void Reader::read(const std::string& path, ValueType type, Index first, Index count,
                  void* data) const {
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const Handle space(check(H5Dget_space(set)));
  for_rows(space, first, count, size_of(type), check, [&](hid_t memory, Index offset) {
    check_interruption();
    void* to = static_cast<std::byte*>(data) + offset;
    check(H5Dread(set, native(type), memory, space, H5P_DEFAULT, to));
  });
}

}  // namespace spillway::hdf5
