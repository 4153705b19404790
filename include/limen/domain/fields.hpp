// What transfer.hpp and inspect.hpp do for a block, for a domain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <limen/domain/domain.hpp>
#include <limen/grid/inspect.hpp>
#include <limen/grid/transfer.hpp>

namespace limen {

namespace detail {

template <class Backend>
void gather(const Domain<Backend>& domain, const std::string& field, Box box, void* host);

}  // namespace detail

template <class T, class Backend, class Value>
void fill(const Domain<Backend>& domain, const Field<T>& field, const Value& value) {
  domain.for_each_block(
      [&](const Block<Backend>& block, std::size_t /*k*/) { fill(block, field, value); });
}

/// A box of the grid on every rank, indexed by global cells. Cells of no block are 0.
template <class T, class Backend>
HostField<T> gather(const Domain<Backend>& domain, const Field<T>& field, Box box) {
  box = domain.blocks().front().geometry().flattened(box);
  HostField<T> values(box, domain.blocks().front().view(field).components);
  detail::gather(domain, field.name(), box, values.data());
  return values;
}

template <class T, class Backend>
std::uint64_t checksum(const Domain<Backend>& domain, const Field<T>& field) {
  std::uint64_t sum = 0;
  for (const Block<Backend>& block : domain.blocks()) sum += checksum(block, field);
  return domain.ranks().sum(sum);
}

template <class T, class Backend>
std::uint64_t checksum(const Domain<Backend>& domain, const Field<T>& field,
                       const DomainFlags<Backend>& flags, const AnyOf& cells) {
  std::uint64_t sum = 0;
  for (std::size_t k = 0; k < domain.blocks().size(); ++k)
    sum += checksum(domain.blocks()[k], field, flags.of(k), cells);
  return domain.ranks().sum(sum);
}

/// Throws on all ranks, naming the first bad cell of the first block that has one.
template <class T, class Backend>
void check_finite(const Domain<Backend>& domain, const Field<T>& field) {
  domain.for_each_block(
      [&](const Block<Backend>& block, std::size_t /*k*/) { check_finite(block, field); });
}

template <class T, class Backend>
void check_finite(const Domain<Backend>& domain, const Field<T>& field,
                  const DomainFlags<Backend>& flags, const AnyOf& cells) {
  domain.for_each_block([&](const Block<Backend>& block, std::size_t k) {
    check_finite(block, field, flags.of(k), cells);
  });
}

}  // namespace limen
