// HDF5's identifiers as owners, and its failures as exceptions.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

namespace limen::hdf5 {

/// Keeps HDF5 from printing its errors while it lives. Make one before any other call.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t print_ = nullptr;
  void* stream_ = nullptr;
};

/// Throws an Error of `what` and the deepest cause that HDF5 has recorded.
[[noreturn]] void fail(const std::string& what);

/// Passes on what a call returned, unless that is negative. `what` reads "cannot open x".
template <class Result>
Result check(Result result, const std::string& what) {
  if (result < 0) fail(what);
  return result;
}

/// Owns a file, group, dataset, attribute, type, space or property list.
class Handle {
 public:
  /// Takes what a call returned, and checks it.
  Handle(hid_t id, const std::string& what) : id_(check(id, what)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

  /// Closes it now, for a file whose last writes may fail.
  void close(const std::string& what) {
    check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), what);
  }

 private:
  hid_t id_;
};

/// Opens a file for reading. The Error gives the cause, such as "it is truncated", without the
/// path.
Handle open(const std::filesystem::path& path);

/// A dataset's sizes, slowest axis first.
std::vector<hsize_t> shape_of(hid_t dataset);

/// A space of these sizes; none make a scalar.
Handle space_of(const std::vector<hsize_t>& shape);

/// Reads `count` values along each axis, from `first` on, into a dense array of `type`.
void read(hid_t dataset, const std::vector<hsize_t>& first, const std::vector<hsize_t>& count,
          hid_t type, void* values);

}  // namespace limen::hdf5
