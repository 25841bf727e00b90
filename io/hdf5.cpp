#include "io/hdf5.hpp"

#include <fcntl.h>
#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "io/error.hpp"
#include "io/quantities.hpp"

namespace spillway::hdf5 {
namespace {

// One MPI-IO call of more than 2 GiB has failed in several versions of the libraries.
constexpr Index max_call_bytes = GiB;
constexpr Index metadata_allowance = 64 * KiB;

void start_library() {
  static const bool started = [] {
    // Published files never change, so locks would only let a viewer stop a run.
    ::setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    // The library's own clean-up crashes after a close has failed on a full disk.
    H5dont_atexit();
    return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) >= 0;
  }();
  if (!started) throw failure("the HDF5 library cannot start");
}

// Turns a failed call into an error that names the file and the library's innermost reason.
struct Checker {
  const std::filesystem::path& file;
  Exit code;

  template <class Status>
  Status operator()(Status status) const {
    if (status >= 0) return status;
    std::string reason;
    const auto keep_first = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
      *static_cast<std::string*>(text) = error->desc;
      return 1;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
    std::erase(reason, '\n');
    throw Error(code, fmt::format("{}: cannot be {}: {}", file.string(),
                                  code == Exit::failed ? "written" : "read", reason));
  }
};

hid_t native(Type type) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT16, H5T_NATIVE_UINT32, H5T_NATIVE_INT64,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

Handle string_type(std::size_t length, H5T_cset_t encoding) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, std::max<std::size_t>(length, 1));
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  H5Tset_cset(type, encoding);
  return type;
}

Handle making_groups() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(properties, 1);
  return properties;
}

// Contiguous and never prefilled, so that a range of planes is one range of the file.
Handle bare_layout() {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(properties, false);
  return properties;
}

std::vector<hsize_t> dimensions(hid_t space, const Checker& check) {
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return sizes;
}

// Selects pieces of a block in `space`, and calls `move(memory space, byte offset)` for each. One
// that is too large is cut along its slowest dimension that is still whole.
template <class Move>
void in_pieces(hid_t space, std::vector<hsize_t> start, std::vector<hsize_t> count, Index element,
               Index offset, const Checker& check, const Move& move) {
  const Index bytes =
      std::accumulate(count.begin(), count.end(), element, std::multiplies<Index>());
  if (bytes == 0) return;
  if (bytes <= max_call_bytes) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    move(memory, offset);
    return;
  }
  const auto cut = std::ranges::find_if(count, [](hsize_t n) { return n > 1; }) - count.begin();
  const hsize_t whole = count[cut], half = whole / 2;
  count[cut] = half;
  in_pieces(space, start, count, element, offset, check, move);
  start[cut] += half;
  count[cut] = whole - half;
  in_pieces(space, start, count, element, offset + bytes / Index(whole) * Index(half), check, move);
}

template <class Move>
void for_rows(hid_t space, Index first, Index rows, Index element, const Checker& check,
              const Move& move) {
  std::vector<hsize_t> count = dimensions(space, check);
  std::vector<hsize_t> start(count.size());
  start.at(0) = first;
  count.at(0) = rows;
  in_pieces(space, start, count, element, 0, check, move);
}

}  // namespace

int size_of(Type type) {
  constexpr std::array sizes{1, 2, 4, 8, 8, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

Writer::Writer(const std::filesystem::path& file, const Team& team) : path_(temporary_name(file)) {
  const Checker check{path_, Exit::failed};
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // From the 1.8 format on, metadata carry checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  if (team.size() > 1) check(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
  // MPI-IO takes what stands before a colon for the name of a file system, so give it none.
  const auto here = std::filesystem::current_path();
  std::filesystem::current_path(std::filesystem::absolute(path_).parent_path());
  const hid_t id = H5Fcreate(path_.filename().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  std::filesystem::current_path(here);
  file_ = Handle(check(id));
  raw_.emplace(path_, O_WRONLY);
}

void Writer::create(const std::filesystem::path& file, Index bytes, const Team& team,
                    const std::function<void(Writer&)>& lay_out,
                    const std::function<void(Writer&)>& fill) {
  start_library();
  try {
    team.on_root([&] {
      std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
      require_space(file, bytes + metadata_allowance);
    });
    std::unique_ptr<Writer> writer;
    team.agree([&] { writer.reset(new Writer(file, team)); });
    team.on_root([&] { writer->raw_->reserve(bytes + metadata_allowance); });
    team.agree([&] { lay_out(*writer); });
    const Checker check{writer->path_, Exit::failed};
    team.agree([&] {
      for (const auto& [path, text] : writer->texts_) {
        if (!team.is_root()) break;
        const Handle set(check(H5Dopen2(writer->file_, path.c_str(), H5P_DEFAULT)));
        check(H5Dwrite(set, Handle(H5Dget_type(set)), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
      }
      fill(*writer);
    });
    team.agree([&] {
      check(H5Fclose(writer->file_.release()));
      writer->raw_->sync();
    });
    team.on_root([&] {
      // Opening fails if the file is shorter than its own header says.
      const Handle reopened(check(H5Fopen(writer->path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)));
      publish(file);
    });
  } catch (const Error&) {
    std::error_code ignored;
    if (team.is_root()) std::filesystem::remove(temporary_name(file), ignored);
    throw;
  }
}

void Writer::group(const std::string& path) {
  const Checker check{path_, Exit::failed};
  const Handle made(
      check(H5Gcreate2(file_, path.c_str(), making_groups(), H5P_DEFAULT, H5P_DEFAULT)));
}

void Writer::dataset(const std::string& path, Type type, const Shape& shape) {
  const Checker check{path_, Exit::failed};
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Handle made(check(H5Dcreate2(file_, path.c_str(), native(type), space, making_groups(),
                                     bare_layout(), H5P_DEFAULT)));
}

void Writer::text(const std::string& path, const std::string& text) {
  const Checker check{path_, Exit::failed};
  const Handle made(check(H5Dcreate2(file_, path.c_str(), string_type(text.size(), H5T_CSET_UTF8),
                                     Handle(H5Screate(H5S_SCALAR)), making_groups(), bare_layout(),
                                     H5P_DEFAULT)));
  texts_.emplace_back(path, text);
}

void Writer::attribute(const std::string& path, const std::string& name, hid_t type,
                       std::size_t count, const void* data) {
  const Checker check{path_, Exit::failed};
  const hsize_t size = count;
  const Handle space(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &size, nullptr));
  const Handle object(check(H5Oopen(file_, path.c_str(), H5P_DEFAULT)));
  const Handle made(check(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(made, type, data));
}

void Writer::attribute(const std::string& path, const std::string& name,
                       std::span<const Index> values) {
  attribute(path, name, native(Type::i64), values.size(), values.data());
}

void Writer::attribute(const std::string& path, const std::string& name,
                       std::span<const double> values) {
  attribute(path, name, native(Type::f64), values.size(), values.data());
}

void Writer::attribute(const std::string& path, const std::string& name, const std::string& text) {
  attribute(path, name, string_type(text.size(), H5T_CSET_ASCII), 1, text.c_str());
}

void Writer::write(const std::string& path, Index first, Index count, const void* data) {
  const Checker check{path_, Exit::failed};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const Handle space(check(H5Dget_space(set))), type(check(H5Dget_type(set)));
  const auto element = static_cast<Index>(H5Tget_size(type));
  for_rows(space, first, count, element, check, [&](hid_t memory, Index offset) {
    const void* from = static_cast<const std::byte*>(data) + offset;
    check(H5Dwrite(set, type, memory, space, H5P_DEFAULT, from));
  });
  // The disk works on these rows while the next ones are prepared.
  if (count == 0 || !raw_) return;
  const Index row =
      H5Sget_simple_extent_npoints(space) / Index(dimensions(space, check)[0]) * element;
  raw_->start_sync(static_cast<Index>(H5Dget_offset(set)) + first * row, count * row);
}

Reader::Reader(std::filesystem::path file) : path_(std::move(file)) {
  start_library();
  const Checker check{path_, Exit::bad_input};
  file_ = Handle(check(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)));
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

void Reader::read_scalar(const std::string& path, const std::string& name, Type type,
                         void* value) const {
  const Checker check{path_, Exit::bad_input};
  const Handle attribute(
      check(H5Aopen_by_name(file_, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  if (H5Sget_simple_extent_npoints(Handle(check(H5Aget_space(attribute)))) != 1) {
    throw bad_input("{}: the attribute {} is not one number", path_.string(), name);
  }
  check(H5Aread(attribute, native(type), value));
}

Index Reader::integer(const std::string& path, const std::string& attribute) const {
  Index value = 0;
  read_scalar(path, attribute, Type::i64, &value);
  return value;
}

double Reader::real(const std::string& path, const std::string& attribute) const {
  double value = 0;
  read_scalar(path, attribute, Type::f64, &value);
  return value;
}

void Reader::read(const std::string& path, Type type, Index first, Index count, void* data) const {
  const Checker check{path_, Exit::bad_input};
  const Handle set(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
  const Handle space(check(H5Dget_space(set)));
  for_rows(space, first, count, size_of(type), check, [&](hid_t memory, Index offset) {
    void* to = static_cast<std::byte*>(data) + offset;
    check(H5Dread(set, native(type), memory, space, H5P_DEFAULT, to));
  });
}

}  // namespace spillway::hdf5
