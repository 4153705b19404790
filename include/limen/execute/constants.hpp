// What is the same for all cells of a launch, which the host works out once.
#pragma once

#include <limen/execute/clock.hpp>
#include <limen/execute/facts.hpp>

namespace limen::detail {

template <class Kernel, class Number>
using ConstantsOf = typename Kernel::template Constants<Real<Number>>;

template <class Kernel, class Number>
ConstantsOf<Kernel, Number> constants_from(const double* parameters, [[maybe_unused]] Clock clock) {
  Array<Real<Number>, parameter_count<Kernel>> values{};
  for (Real<Number>& value : values) value = static_cast<Real<Number>>(*parameters++);
  auto constants = Kernel::template constants<Real<Number>>(values.begin());
  if constexpr (traits_of<Kernel>.timed) constants.clock = clock;
  return constants;
}

/// A kernel's constants some steps into a pass. Without a clock, they are the same object.
template <class Kernel, class Constants>
LIMEN_INLINE decltype(auto) later(const Constants& k, [[maybe_unused]] int steps) {
  if constexpr (traits_of<Kernel>.timed) {
    Constants then = k;
    then.clock.step += steps;
    return then;
  } else {
    return (k);
  }
}

/// Constants whose clock has been read, so that several cells can share what follows from it.
template <class Kernel, class Constants>
LIMEN_INLINE Constants at_present(Constants k) {
  if constexpr (traits_of<Kernel>.timed) k.clock = k.clock.read();
  return k;
}

}  // namespace limen::detail
