// Executor's members, in terms of the loops that cpu.hpp and gpu.hpp declare.
#pragma once

#include <limen/execute/memory_site.hpp>

namespace limen {

namespace detail {

template <class Kernel, class Number, class Backend, class AnyUnits>
void run_if_it_writes([[maybe_unused]] const void* jobs, [[maybe_unused]] const AnyUnits& units,
                      [[maybe_unused]] const double* parameters, [[maybe_unused]] Clock clock,
                      [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (write_count<Kernel> > 0) {
    Loops<Backend>::template run<Kernel, Number>(static_cast<const Job<Kernel>*>(jobs), units,
                                                 constants_from<Kernel, Number>(parameters, clock),
                                                 stream);
  }
}

}  // namespace detail

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run_one(const void* job, const detail::Units<Work>& units,
                                                const double* parameters, Clock clock,
                                                StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(job, units, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run_many(const void* jobs,
                                                 const detail::UnitTables<Work>& units,
                                                 const double* parameters, Clock clock,
                                                 StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(jobs, units, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::measure([[maybe_unused]] const void* job,
                                                [[maybe_unused]] const detail::Units<Work>& units,
                                                [[maybe_unused]] const detail::Tally& tally,
                                                [[maybe_unused]] const double* parameters,
                                                [[maybe_unused]] Clock clock,
                                                [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (Kernel::traits.sums > 0) {
    detail::Loops<Backend>::template measure<Kernel, Number>(
        *static_cast<const detail::Job<Kernel>*>(job), units, tally,
        detail::constants_from<Kernel, Number>(parameters, clock), stream);
  }
}

}  // namespace limen
