// Executor's members, in terms of the loops that cpu.hpp and gpu.hpp declare.
#pragma once

#include <limen/execute/memory_site.hpp>

namespace limen {

namespace detail {

template <class Kernel, class Number, class Backend, class Source>
void run_if_it_writes([[maybe_unused]] const Source& work,
                      [[maybe_unused]] const double* parameters, [[maybe_unused]] Clock clock,
                      [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (write_count<Kernel> > 0) {
    Loops<Backend>::template run<Kernel, Number>(
        work, constants_from<Kernel, Number>(parameters, clock), stream);
  }
}

}  // namespace detail

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run(const detail::OneBlock<Kernel>& work,
                                            const double* parameters, Clock clock,
                                            StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(work, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run(const detail::ManyBlocks<Kernel>& work,
                                            const double* parameters, Clock clock,
                                            StreamView<Backend> stream) {
  detail::run_if_it_writes<Kernel, Number>(work, parameters, clock, stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::measure(
    [[maybe_unused]] const detail::OneBlock<Kernel>& work,
    [[maybe_unused]] const detail::Tally& tally, [[maybe_unused]] const double* parameters,
    [[maybe_unused]] Clock clock, [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (Kernel::traits.sums > 0) {
    detail::Loops<Backend>::template measure<Kernel, Number>(
        work, tally, detail::constants_from<Kernel, Number>(parameters, clock), stream);
  }
}

}  // namespace limen
