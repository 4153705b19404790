// The parts of the grid layer that run loops, and so need the compiler of their back end.
#pragma once

#include "flags_impl.hpp"
#include "inspect_impl.hpp"
#include "list_from_flags_impl.hpp"
#include "transfer_impl.hpp"
#include "wrap_impl.hpp"

#define LIMEN_INSTANTIATE_GRID(Backend)                                                          \
  template class limen::Flags<Backend>;                                                          \
  template struct limen::detail::Inspect<Backend>;                                               \
  template struct limen::detail::Transfer<Backend>;                                              \
  template void limen::detail::wrap(const BlockState&, const StoredField&, StreamView<Backend>); \
  template limen::LinkList<Backend> limen::LinkList<Backend>::from_flags(                        \
      const Flags<Backend>&, const Selection&, const ListRule&)
