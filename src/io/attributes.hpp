// The groups, attributes and number types of limen's HDF5 files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <limen/grid/field.hpp>

#include "hdf5.hpp"

namespace limen::hdf5 {

using Integers = std::vector<std::int64_t>;

/// Properties for a new group or dataset that leave out its dates, so that equal data make equal
/// files.
Handle timeless(hid_t kind);

/// It lists its members in the order in which they were made.
Handle make_group(hid_t parent, const std::string& name);

void set(hid_t object, const char* name, const Integers& values);
void set_reals(hid_t object, const char* name, const std::vector<double>& values);
void set_text(hid_t object, const char* name, const std::string& text);

/// These throw unless the attribute has such a type and size.
Integers integers(hid_t object, const char* name, std::size_t count);
std::vector<double> reals(hid_t object, const char* name, std::size_t count);
std::string text(hid_t object, const char* name);

/// Throws unless a file's format version is the one that this limen reads.
void require_version(std::int64_t found, int known);

/// Halves and complex numbers as h5py has them.
Handle type_of(const Element& element);

}  // namespace limen::hdf5
