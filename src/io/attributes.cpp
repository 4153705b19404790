// The groups, attributes and number types of limen's HDF5 files.
#include "attributes.hpp"

#include <limen/device/error.hpp>

namespace limen::hdf5 {

namespace {

void write_attribute(hid_t object, const char* name, hid_t type, const std::vector<hsize_t>& shape,
                     const void* values) {
  const std::string what = std::string("cannot write the attribute ") + name;
  const Handle attribute(H5Acreate2(object, name, type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT),
                         what);
  check(H5Awrite(attribute, type, values), what);
}

std::string unreadable(const char* name) {
  return std::string("cannot read the attribute ") + name;
}

Handle open_attribute(hid_t object, const char* name, std::size_t count) {
  Handle attribute(H5Aopen(object, name, H5P_DEFAULT), unreadable(name));
  const Handle space(H5Aget_space(attribute), unreadable(name));
  if (H5Sget_simple_extent_npoints(space) != static_cast<hssize_t>(count))
    throw Error(unreadable(name));
  return attribute;
}

template <class Number>
std::vector<Number> numbers(hid_t object, const char* name, std::size_t count, hid_t type) {
  std::vector<Number> values(count);
  check(H5Aread(open_attribute(object, name, count), type, values.data()), unreadable(name));
  return values;
}

Handle text_type(std::size_t length) {
  const std::string what = "cannot describe a text";
  Handle type(H5Tcopy(H5T_C_S1), what);
  check(H5Tset_size(type, length), what);
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), what);
  return type;
}

}  // namespace

Handle timeless(hid_t kind) {
  Handle creation(H5Pcreate(kind), "cannot set up an object");
  check(H5Pset_obj_track_times(creation, false), "cannot set up an object");
  return creation;
}

Handle make_group(hid_t parent, const std::string& name) {
  const std::string what = "cannot make the group " + name;
  const Handle creation = timeless(H5P_GROUP_CREATE);
  check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED), what);
  return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT), what};
}

void set(hid_t object, const char* name, const Integers& values) {
  write_attribute(object, name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

void set_reals(hid_t object, const char* name, const std::vector<double>& values) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}

void set_text(hid_t object, const char* name, const std::string& text) {
  write_attribute(object, name, text_type(text.size()), {}, text.data());
}

Integers integers(hid_t object, const char* name, std::size_t count) {
  return numbers<std::int64_t>(object, name, count, H5T_NATIVE_INT64);
}

std::vector<double> reals(hid_t object, const char* name, std::size_t count) {
  return numbers<double>(object, name, count, H5T_NATIVE_DOUBLE);
}

std::string text(hid_t object, const char* name) {
  const Handle attribute = open_attribute(object, name, 1);
  std::string value(H5Aget_storage_size(attribute), '\0');
  check(H5Aread(attribute, text_type(value.size()), value.data()), unreadable(name));
  return value;
}

void require_version(std::int64_t found, int known) {
  if (found == known) return;
  throw Error("it has format version " + std::to_string(found) + ", and this limen reads version " +
              std::to_string(known));
}

Handle type_of(const Element& element) {
  const std::string what = std::string("cannot describe ") + element.name;
  if (&element == &element_of<std::int32_t>) return {H5Tcopy(H5T_NATIVE_INT32), what};
  Handle real(H5Tcopy(element.bytes == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT), what);
  if (&element == &element_of<Half>) {
    check(H5Tset_fields(real, 15, 10, 5, 0, 10), what);
    check(H5Tset_size(real, 2), what);
    check(H5Tset_ebias(real, 15), what);
  }
  if (element.parts == 1) return real;
  const auto bytes = static_cast<std::size_t>(element.bytes);
  Handle pair(H5Tcreate(H5T_COMPOUND, 2 * bytes), what);
  check(H5Tinsert(pair, "r", 0, real), what);
  check(H5Tinsert(pair, "i", bytes, real), what);
  return pair;
}

}  // namespace limen::hdf5
