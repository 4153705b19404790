// HDF5's identifiers as owners, and its failures as exceptions.
#include "hdf5.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <limen/device/error.hpp>

namespace limen::hdf5 {

namespace {

struct Cause {
  std::string text;
  bool truncated = false;
};

Cause last_cause() {
  const H5E_walk2_t note = [](unsigned depth, const H5E_error2_t* error, void* data) -> herr_t {
    Cause& cause = *static_cast<Cause*>(data);
    if (depth == 0 && error->desc != nullptr) cause.text = error->desc;
    cause.truncated |= error->min_num == H5E_TRUNCATED;
    return 0;
  };
  Cause cause;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  // A failed system call comes as two lines, of which only the system's own words matter.
  const std::string before = "error message = '";
  if (const std::size_t at = cause.text.find(before); at != std::string::npos) {
    cause.text.erase(0, at + before.size());
    cause.text = cause.text.substr(0, cause.text.find('\''));
  }
  return cause;
}

}  // namespace

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &print_, &stream_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, print_, stream_); }

void fail(const std::string& what) {
  // HDF5 1.10 leaks a little after some failures, and would report an "infinite loop" at exit.
  [[maybe_unused]] static const int hushed =
      std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
  throw Error(what + " (HDF5: " + last_cause().text + ")");
}

Handle open(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw Error(std::generic_category().message(errno));
  if (!std::filesystem::is_regular_file(path)) throw Error("it is not a regular file");
  if (std::filesystem::is_empty(path)) throw Error("it is empty");
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const bool truncated = file < 0 && last_cause().truncated;
  return {file, truncated ? "it is truncated" : "it is damaged, in use or not an HDF5 file"};
}

std::vector<hsize_t> shape_of(hid_t dataset) {
  const std::string what = "cannot read the shape of a dataset";
  const Handle space(H5Dget_space(dataset), what);
  std::vector<hsize_t> shape(
      static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space), what)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), what);
  return shape;
}

Handle space_of(const std::vector<hsize_t>& shape) {
  return {H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
          "cannot describe an array"};
}

void read(hid_t dataset, const std::vector<hsize_t>& first, const std::vector<hsize_t>& count,
          hid_t type, void* values) {
  const std::string what = "cannot read a dataset";
  const Handle part(H5Dget_space(dataset), what);
  check(H5Sselect_hyperslab(part, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr),
        what);
  check(H5Dread(dataset, type, space_of(count), part, H5P_DEFAULT, values), what);
}

}  // namespace limen::hdf5
