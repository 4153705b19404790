// Executor's members, in terms of the loops that cpu.hpp and gpu.hpp declare.
#pragma once

#include <limen/execute/memory_site.hpp>

namespace limen {

namespace detail {

template <class Kernel>
OneBlock<Kernel> typed(const AnyOneBlock<Work<Kernel>>& work) {
  return {*static_cast<const Job<Kernel>*>(work.job), work.works, work.units, work.rows};
}

template <class Kernel>
ManyBlocks<Kernel> typed(const AnyManyBlocks<Work<Kernel>>& work) {
  return {static_cast<const Job<Kernel>*>(work.jobs), work.works, work.owners, work.units,
          work.rows};
}

template <class Kernel, class Number, class Backend, class Source>
void run_if_it_writes([[maybe_unused]] const Source& work,
                      [[maybe_unused]] const double* parameters, [[maybe_unused]] Clock clock,
                      [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (write_count<Kernel> > 0) {
    Loops<Backend>::template run<Kernel, Number>(
        typed<Kernel>(work), constants_from<Kernel, Number>(parameters, clock), stream);
  }
}

}  // namespace detail

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run_one(const detail::AnyOneBlock<Work>& work,
                                                const double* parameters, Clock clock,
                                                StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(work, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run_many(const detail::AnyManyBlocks<Work>& work,
                                                 const double* parameters, Clock clock,
                                                 StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(work, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::measure(
    [[maybe_unused]] const detail::AnyOneBlock<Work>& work,
    [[maybe_unused]] const detail::Tally& tally, [[maybe_unused]] const double* parameters,
    [[maybe_unused]] Clock clock, [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (Kernel::traits.sums > 0) {
    detail::Loops<Backend>::template measure<Kernel, Number>(
        detail::typed<Kernel>(work), tally,
        detail::constants_from<Kernel, Number>(parameters, clock), stream);
  }
}

}  // namespace limen
