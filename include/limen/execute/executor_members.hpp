// Executor's members, in terms of the loops that cpu.hpp and gpu.hpp declare.
#pragma once

#include <limen/execute/memory_site.hpp>

namespace limen {

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run(const detail::OneBlock<Kernel>& work,
                                            const double* parameters, StreamView<Backend> stream) {
  detail::Loops<Backend>::template run<Kernel, Number>(
      work, detail::constants_from<Kernel, Number>(parameters), stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::run(const detail::ManyBlocks<Kernel>& work,
                                            const double* parameters, StreamView<Backend> stream) {
  detail::Loops<Backend>::template run<Kernel, Number>(
      work, detail::constants_from<Kernel, Number>(parameters), stream);
}

template <class Kernel, class Number, class Backend>
void Executor<Kernel, Number, Backend>::measure(
    [[maybe_unused]] const detail::OneBlock<Kernel>& work,
    [[maybe_unused]] const detail::Tally& tally, [[maybe_unused]] const double* parameters,
    [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (Kernel::traits.sums > 0) {
    detail::Loops<Backend>::template measure<Kernel, Number>(
        work, tally, detail::constants_from<Kernel, Number>(parameters), stream);
  }
}

}  // namespace limen
