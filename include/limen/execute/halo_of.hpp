// The halo that kernels read, from their traits.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <limen/domain/halo.hpp>
#include <limen/execute/facts.hpp>

namespace limen {

namespace detail {

/// A kernel, and the name of the field in each of its slots.
struct FieldUse {
  const Facts* facts = nullptr;
  std::vector<std::string> fields;
};

Halo halo_of(std::span<const FieldUse> kernels);

}  // namespace detail

/// What one step of these kernel objects reads in the ghost layers.
template <class... Kernels>
Halo halo_of(const Kernels&... kernels) {
  const std::vector<detail::FieldUse> uses{kernels.field_use()...};
  return detail::halo_of(uses);
}

}  // namespace limen
