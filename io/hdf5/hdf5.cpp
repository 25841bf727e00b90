#include "io/hdf5/hdf5_calls.hpp"

namespace spillway::hdf5 {

void start_library() {
  static const bool started = [] {
    // The library's own clean-up crashes after a close has failed on a full disk.
    H5dont_atexit();
    return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) >= 0;
  }();
  if (!started) throw failure("the HDF5 library cannot start");
}

Handle file_access() {
  start_library();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Published files never change, so locks would only let a viewer stop a run.
  H5Pset_file_locking(access, false, true);
  return access;
}

hid_t native(ValueType type) {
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

std::vector<hsize_t> dimensions(hid_t space, const Checker& check) {
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return sizes;
}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

}  // namespace spillway::hdf5
