// Boxes of a field's values, on their way between the blocks of all ranks and a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include <limen/io/any.hpp>

#include "../grid/slabs.hpp"

namespace limen::detail {

/// Every rank's items, in the order of the ranks.
template <class Item>
std::vector<Item> gather_items(const Ranks& ranks, const std::vector<Item>& own) {
  std::string bytes;
  const std::string mine(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Item));
  for (const std::string& part : ranks.gather(mine)) bytes += part;
  std::vector<Item> all(bytes.size() / sizeof(Item));
  if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
  return all;
}

/// Throws unless each block has the fields, and a file can hold them under their names.
void check_fields(const AnyBlocks& blocks, const std::vector<AnyField>& fields);

enum class Towards : std::uint8_t { host, field };

/// Copies one component of some local cells from or to a dense array on the host, after all work
/// on the device. The field must hold it in these cells. Its `.next` is set as well.
void copy_cells(const AnyBlocks& blocks, const BlockState& block, const StoredField& field,
                int component, Box cells, std::byte* dense, Towards towards);

/// The flags of some local cells.
std::vector<std::uint8_t> flags_in(const AnyBlocks& blocks, FieldView<std::uint8_t> flags,
                                   Box cells);

}  // namespace limen::detail
