#include <fcntl.h>

#include "io/hdf5_calls.hpp"

namespace spillway::hdf5 {
namespace {

constexpr Index metadata_allowance = 64 * KiB;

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

}  // namespace

Writer::Writer(const std::filesystem::path& file, const Team& team) : path_(temporary_name(file)) {
  const Checker check{path_, Exit::failed};
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // From the 1.8 format on, metadata carry checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  if (team.size() > 1) check(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
  // MPI-IO takes what stands before a colon for the name of a file system, so give it none.
  const File here(".", O_PATH | O_DIRECTORY);
  std::filesystem::current_path(std::filesystem::absolute(path_).parent_path());
  const hid_t id = H5Fcreate(path_.filename().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  here.enter();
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

}  // namespace spillway::hdf5
