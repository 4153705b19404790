// Moves a field's values between a block and the host, one component at a time.
#pragma once

#include <limen/device/device.hpp>
#include <limen/grid/transfer.hpp>

#include "cell_loop.hpp"
#include "values.hpp"

namespace limen::detail {

/// Copies one component between a field and a dense array of it in the same memory.
template <class Backend>
void copy_component(const Values& values, int component, Box cells, std::byte* dense, int bytes,
                    bool to_field) {
  const int parts = values.parts();
  for_cells(StreamView<Backend>{}, cells, [=] LIMEN_HOST_DEVICE(Cell cell) {
    for (int part = 0; part < parts; ++part) {
      std::byte* const at = dense + (cells.index_of(cell) * parts + part) * bytes;
      const int k = component * parts + part;
      if (!to_field) {
        values.write(at, values.holds(cell, k) ? values.get(cell, k) : 0);
      } else if (values.holds(cell, k)) {
        values.set(cell, k, values.read(at));
      }
    }
  });
}

template <class Backend>
void Transfer<Backend>::download(const BlockState& block, const StoredField& field, void* host) {
  const Box cells = block.geometry.with_ghosts(field.ghost);
  Buffer<std::byte, Backend> dense(static_cast<std::size_t>(cells.count() * field.element_bytes()));
  const Values values(block.geometry, field, block.odd);
  synchronize<Backend>();
  auto* to = static_cast<std::byte*>(host);
  for (int k = 0; k < field.components; ++k, to += dense.size()) {
    copy_component<Backend>(values, k, cells, dense.data(), field.element->bytes, false);
    copy(to, dense.data(), dense.size(), StreamView<Backend>{});
  }
  synchronize<Backend>();
}

template <class Backend>
void Transfer<Backend>::upload(const BlockState& block, const StoredField& field,
                               const void* host) {
  const Box cells = block.geometry.with_ghosts(field.ghost);
  Buffer<std::byte, Backend> dense(static_cast<std::size_t>(cells.count() * field.element_bytes()));
  const bool two = field.has_next() && field.streaming == Streaming::pull;
  synchronize<Backend>();
  const auto* from = static_cast<const std::byte*>(host);
  for (int k = 0; k < field.components; ++k, from += dense.size()) {
    copy(dense.data(), from, dense.size(), StreamView<Backend>{});
    for (int array = 0; array < (two ? 2 : 1); ++array) {
      const Values values(block.geometry, field, block.odd != (array == 1));
      copy_component<Backend>(values, k, cells, dense.data(), field.element->bytes, true);
    }
  }
  synchronize<Backend>();
}

}  // namespace limen::detail
