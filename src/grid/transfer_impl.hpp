// Moves a field's values between a block and the host, one component at a time.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include <limen/device/device.hpp>
#include <limen/grid/staging.hpp>
#include <limen/grid/transfer.hpp>

#include "cell_loop.hpp"
#include "slabs.hpp"
#include "values.hpp"

namespace limen::detail {

/// One component of some cells as a dense array, or with a `step` of 0 as `longest_run` copies of a
/// value for all.
struct Dense {
  std::byte* first;
  Box cells;
  int step;  ///< In bytes.

  [[nodiscard]] LIMEN_INLINE std::byte* at(Cell cell) const {
    return first + cells.index_of(cell) * step;
  }
};

/// Copies one component between a field and an array in the same memory. What the field does not
/// hold reads as 0.
template <class Backend>
void copy_component(const Values& values, int component, Dense dense, int bytes, bool to_field) {
  const int parts = values.parts();
  const Box held = common(values.held(component * parts), dense.cells);
  const bool by_rows = to_field || held.count() == dense.cells.count();
  if (std::is_same_v<Backend, Cpu> && by_rows && values.byte_strides().x == bytes * parts) {
    return for_runs(held, [&](Cell first, int count) {
      std::byte* const own = values.address(first, component * parts);
      std::memcpy(to_field ? own : dense.at(first), to_field ? dense.at(first) : own,
                  static_cast<std::size_t>(std::int64_t{count} * bytes * parts));
    });
  }
  for (int k = component * parts; k < (component + 1) * parts; ++k) {
    const int skipped = k % parts * bytes;
    if (to_field) {
      // With all addresses worked out but for a cell's place, as fill has little else to do.
      std::byte* const own = values.address({}, k);
      const Strides stride = values.byte_strides();
      const std::byte* const from = dense.first + skipped;
      for_cells(StreamView<Backend>{}, held, [=] LIMEN_HOST_DEVICE(Cell cell) {
        values.write(own + stride.to(cell),
                     values.read(dense.step == 0 ? from : dense.at(cell) + skipped));
      });
    } else {
      for_cells(StreamView<Backend>{}, dense.cells, [=] LIMEN_HOST_DEVICE(Cell cell) {
        values.write(dense.at(cell) + skipped, held.contains(cell) ? values.get(cell, k) : 0);
      });
    }
  }
}

/// Sets a component of the field and of its `.next`.
template <class Backend>
void set_component(const BlockState& block, const StoredField& field, int component, Dense dense) {
  const bool two = field.has_next() && field.streaming == Streaming::pull;
  for (int array = 0; array < (two ? 2 : 1); ++array) {
    const Values values(block.geometry, field, block.odd != (array == 1));
    copy_component<Backend>(values, component, dense, field.element->bytes, true);
  }
}

template <class Backend>
void Transfer<Backend>::download(const BlockState& block, const StoredField& field, void* host) {
  constexpr bool staged = std::is_same_v<Backend, Gpu>;
  const Box cells = block.geometry.with_ghosts(field.ghost);
  const auto bytes = static_cast<std::size_t>(cells.count() * field.element_bytes());
  Buffer<std::byte, Backend> stage(staged ? bytes : 0);
  const Values values(block.geometry, field, block.odd);
  synchronize<Backend>();
  auto* to = static_cast<std::byte*>(host);
  for (int k = 0; k < field.components; ++k, to += bytes) {
    const Dense dense{staged ? stage.data() : to, cells, field.element_bytes()};
    copy_component<Backend>(values, k, dense, field.element->bytes, false);
    copy(to, stage.data(), stage.size(), StreamView<Backend>{});
  }
  synchronize<Backend>();
}

template <class Backend>
void Transfer<Backend>::upload(const BlockState& block, const StoredField& field,
                               const void* host) {
  constexpr bool staged = std::is_same_v<Backend, Gpu>;
  const Box cells = block.geometry.with_ghosts(field.ghost);
  const auto bytes = static_cast<std::size_t>(cells.count() * field.element_bytes());
  Buffer<std::byte, Backend> stage(staged ? bytes : 0);
  synchronize<Backend>();
  // Dense serves both directions, and this one only reads it.
  auto* from = static_cast<std::byte*>(const_cast<void*>(host));
  for (int k = 0; k < field.components; ++k, from += bytes) {
    copy(stage.data(), from, stage.size(), StreamView<Backend>{});
    set_component<Backend>(block, field, k,
                           {staged ? stage.data() : from, cells, field.element_bytes()});
  }
  synchronize<Backend>();
}

template <class Backend>
void Transfer<Backend>::fill(const BlockState& block, const StoredField& field, const void* value) {
  const std::span one(static_cast<const std::byte*>(value),
                      static_cast<std::size_t>(field.element_bytes()));
  std::vector<std::byte> copies;
  for (int k = 0; k < longest_run; ++k) copies.insert(copies.end(), one.begin(), one.end());
  auto run = to_backend<Backend>(copies);
  synchronize<Backend>();
  for (int k = 0; k < field.components; ++k)
    set_component<Backend>(block, field, k,
                           {run.data(), block.geometry.with_ghosts(field.ghost), 0});
  synchronize<Backend>();
}

template <class Backend>
void Transfer<Backend>::fill(const BlockState& block, const StoredField& field,
                             Callback<Box, int, void*> write) {
  constexpr bool staged = std::is_same_v<Backend, Gpu>;
  const int bytes = field.element_bytes();
  const std::vector<Box> slabs = slabs_of(block.geometry.with_ghosts(field.ghost), bytes);
  Buffer<std::byte, Cpu> host(static_cast<std::size_t>(slabs.front().count() * bytes));
  Buffer<std::byte, Backend> stage(staged ? host.size() : 0);
  synchronize<Backend>();
  for (int k = 0; k < field.components; ++k) {
    for (const Box slab : slabs) {
      write(slab, k, host.data());
      copy(stage.data(), host.data(), stage.size(), StreamView<Backend>{});
      set_component<Backend>(block, field, k, {staged ? stage.data() : host.data(), slab, bytes});
    }
  }
  synchronize<Backend>();
}

}  // namespace limen::detail
