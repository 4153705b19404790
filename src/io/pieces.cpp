// Boxes of a field's values, on their way between the blocks of all ranks and a file.
#include "pieces.hpp"

#include <algorithm>
#include <set>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/memory.hpp>
#include <limen/grid/transfer.hpp>

namespace limen::detail {

namespace {

std::size_t as_size(std::int64_t n) { return static_cast<std::size_t>(n); }

template <class Body>
void on_backend(const AnyBlocks& blocks, const Body& body) {
  if constexpr (has_gpu) {
    if (blocks.on_gpu) return body.template operator()<Gpu>();
  }
  body.template operator()<Cpu>();
}

bool lies_in_rows(Cell size, Strides stride) {
  return stride.x == 1 && stride.y >= size.x && (size.z == 1 || stride.z >= stride.y * size.y);
}

template <class Backend>
void copy_rows(std::byte* first, Cell size, Strides stride, int bytes, std::byte* dense,
               Towards towards) {
  const CopyExtent extent{as_size(size.x) * as_size(bytes), as_size(size.y), as_size(size.z)};
  const Pitched<std::byte> field{first, as_size(stride.y * bytes), as_size(stride.z * bytes)};
  const Pitched<std::byte> host{dense, extent.x, extent.x * extent.y};
  const bool out = towards == Towards::host;
  synchronize<Backend>();
  copy(out ? host : field, out ? field : host, extent, StreamView<Backend>{});
  synchronize<Backend>();
}

}  // namespace

void check_fields(const AnyBlocks& blocks, const std::vector<AnyField>& fields) {
  if (fields.empty()) throw Error("no field was named");
  std::set<std::string> names;
  for (const auto& [name, element] : fields) {
    if (name.empty() || name == "." || name.contains('/') || name.contains('\0')) {
      throw Error("a field in a file cannot be called '" + name + "', as HDF5 takes it for a path");
    }
    if (!names.insert(name).second) throw Error("field '" + name + "' was named twice");
    for (const BlockState* block : blocks.blocks) static_cast<void>(block->find(name, *element));
  }
}

void copy_cells(const AnyBlocks& blocks, const BlockState& block, const StoredField& field,
                int component, Box cells, std::byte* dense, Towards towards) {
  // The cells as a block of their own, with a field of one component that stays in its place.
  BlockState part;
  part.geometry = block.geometry;
  part.geometry.size = cells.size();
  StoredField values;
  values.element = field.element;
  values.stride = field.stride;
  const Place place = field.place(component, block.odd);
  const int bytes = field.element_bytes();
  const std::int64_t first = field.stride.to(cells.begin + place.shift, place.component) * bytes;
  values.origins[0] = field.origin(block.odd) + first;
  if (towards == Towards::field && field.origin(!block.odd) != field.origin(block.odd)) {
    values.origins[1] = field.origin(!block.odd) + first;
  }

  on_backend(blocks, [&]<class Backend>() {
    if (lies_in_rows(cells.size(), field.stride)) {
      for (std::byte* origin : values.origins) {
        if (origin == nullptr) continue;
        copy_rows<Backend>(origin, cells.size(), field.stride, bytes, dense, towards);
      }
    } else if (towards == Towards::host) {
      Transfer<Backend>::download(part, values, dense);
    } else {
      Transfer<Backend>::upload(part, values, dense);
    }
  });
}

std::vector<std::uint8_t> flags_in(const AnyBlocks& blocks, FieldView<std::uint8_t> flags,
                                   Box cells) {
  std::vector<std::uint8_t> dense(as_size(cells.count()));
  on_backend(blocks, [&]<class Backend>() {
    copy_rows<Backend>(reinterpret_cast<std::byte*>(&flags(cells.begin)), cells.size(),
                       flags.stride, 1, reinterpret_cast<std::byte*>(dense.data()), Towards::host);
  });
  return dense;
}

}  // namespace limen::detail
