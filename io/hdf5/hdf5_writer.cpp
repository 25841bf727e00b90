#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/base/interruption.hpp"
#include "io/hdf5/hdf5_calls.hpp"

namespace spillway::hdf5 {
namespace {

constexpr Index metadata_allowance = 64 * KiB;

// Without the time of their making, equal runs write equal files.
Handle undated(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties, false);
  return properties;
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

// Contiguous and never prefilled, so that a range of planes is one range of the file.
Handle bare_layout() {
  Handle properties = undated(H5P_DATASET_CREATE);
  H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  return properties;
}

}  // namespace

Writer::Writer(std::filesystem::path file, Index bytes, const Communicator& comm,
               const std::function<void(Writer&)>& lay_out,
               const std::function<void(Writer&)>& fill, std::span<std::byte> spool)
    : final_path_(std::move(file)),
      path_(temporary_name(final_path_)),
      comm_(&comm),
      spool_(spool) {
  try {
    comm.on_root([&] {
      std::filesystem::create_directories(std::filesystem::absolute(final_path_).parent_path());
      require_space(final_path_, bytes + metadata_allowance);
      make_file(lay_out);
      // A network file system may write whole cached pages back, over another node's bytes.
      if (comm.size() > 1) raw().drop_cache();
    });
    const std::string places = comm.from_root(nlohmann::json(places_).dump());
    comm.agree([&] {
      nlohmann::json::parse(places).get_to(places_);
      fill(*this);
      written_ = std::async(spool.empty() ? std::launch::deferred : std::launch::async,
                            &Writer::write_spooled, this);
    });
  } catch (const Error&) {
    discard();
    throw;
  }
}

Writer::~Writer() {
  if (!is_published_) discard();
}

void Writer::discard() {
  written_ = {};  // This waits for the thread.
  std::error_code ignored;
  if (comm_->is_root()) std::filesystem::remove(path_, ignored);
}

void Writer::write_spooled() {
  for (const Piece& piece : spooled_) write_now(piece);
  if (!raw_) return;
  raw_->sync();
  // Otherwise the run would stand still while these pages are freed, when the file is removed.
  if (!spooled_.empty()) raw_->drop_cache();
  raw_->close();
}

bool Writer::is_busy() const {
  return written_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
}

void Writer::publish() {
  comm_->agree([&] { written_.get(); });
  comm_->on_root([&] {
    // Opening fails if the file is shorter than its own header says.
    const Checker check{path_, Exit::failed};
    check(H5Fclose(check(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, file_access()))));
    spillway::publish(final_path_);
  });
  is_published_ = true;
}

void Writer::make_file(const std::function<void(Writer&)>& lay_out) {
  const Checker check{path_, Exit::failed};
  const Handle access = file_access();
  // From the 1.8 format on, metadata carry checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  file_ = Handle(check(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, undated(H5P_FILE_CREATE), access)));
  lay_out(*this);
  check(H5Fclose(file_.release()));
  raw().reserve(raw().size());
}

// A rank that has nothing to write never opens the file.
const File& Writer::raw() { return raw_ ? *raw_ : raw_.emplace(path_, O_WRONLY); }

void Writer::group(const std::string& path) {
  if (path.empty()) return;
  group(parent_of(path));
  const Checker check{path_, Exit::failed};
  if (check(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) > 0) return;
  const Handle made(
      check(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, undated(H5P_GROUP_CREATE), H5P_DEFAULT)));
}

void Writer::dataset(const std::string& path, ValueType type, const Shape& shape) {
  group(parent_of(path));
  const Checker check{path_, Exit::failed};
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Handle made(check(H5Dcreate2(file_, path.c_str(), native(type), space, H5P_DEFAULT,
                                     bare_layout(), H5P_DEFAULT)));
  const Index row_bytes =
      std::accumulate(shape.begin() + 1, shape.end(), Index{size_of(type)}, std::multiplies<>());
  places_[path] = {shape[0] == 0 ? 0 : check(static_cast<Index>(H5Dget_offset(made))), row_bytes};
}

void Writer::text(const std::string& path, const std::string& text) {
  group(parent_of(path));
  const Checker check{path_, Exit::failed};
  const Handle type = string_type(text.size(), H5T_CSET_UTF8);
  Handle made(check(H5Dcreate2(file_, path.c_str(), type, Handle(H5Screate(H5S_SCALAR)),
                               H5P_DEFAULT, bare_layout(), H5P_DEFAULT)));
  check(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
  check(H5Dclose(made.release()));  // Short text reaches the file only here.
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
  attribute(path, name, native(ValueType::i64), values.size(), values.data());
}

void Writer::attribute(const std::string& path, const std::string& name,
                       std::span<const double> values) {
  attribute(path, name, native(ValueType::f64), values.size(), values.data());
}

void Writer::attribute(const std::string& path, const std::string& name, const std::string& text) {
  attribute(path, name, string_type(text.size(), H5T_CSET_ASCII), 1, text.c_str());
}

void Writer::write(const std::string& path, Index first, Index count, const void* data) {
  if (count == 0) return;
  const Index row_bytes = places_.at(path).second;
  write_run(path, first * row_bytes,
            std::span(static_cast<const std::byte*>(data), count * row_bytes));
}

void Writer::write_run(const std::string& path, Index offset, std::span<const std::byte> bytes) {
  check_interruption();
  offset += places_.at(path).first;
  if (bytes.size() > spool_.size()) return write_now({offset, bytes});
  const Index size = std::ssize(bytes);
#pragma omp parallel for if (size > MiB)
  for (Index at = 0; at < size; at += MiB)
    std::copy_n(&bytes[at], std::min(MiB, size - at), &spool_[at]);
  spooled_.push_back({offset, spool_.first(size)});
  spool_ = spool_.subspan(size);
}

void Writer::write_now(const Piece& piece) {
  raw().write_at(piece.offset,
                 {reinterpret_cast<const char*>(piece.bytes.data()), piece.bytes.size()});
  // The disk works on these rows while the next ones are prepared. Short runs share their pages.
  if (std::ssize(piece.bytes) >= 64 * KiB) raw().start_sync(piece.offset, std::ssize(piece.bytes));
}

}  // namespace spillway::hdf5
