// The class behind every generated scheme.
#pragma once

#include <tuple>

#include <limen/advance/driver.hpp>
#include <limen/execute/boundary.hpp>
#include <limen/execute/sweep.hpp>

namespace limen {

template <class Spec, class Number, class Backend, class Kernels = typename Spec::Kernels>
class Scheme;

/// A sweep and its boundaries, which together take whole time steps.
template <class Spec, class Number, class Backend, class SweepKernel, class... BoundaryKernels>
class Scheme<Spec, Number, Backend, std::tuple<SweepKernel, BoundaryKernels...>>
    : public detail::Driver<Backend> {
  static_assert(Spec::template built_for<Number>,
                "the scheme was not generated for this number type: see its spec's `precisions`");

 public:
  /// Shares the objects, so their later lists, payloads and arguments count.
  explicit Scheme(const Sweep<SweepKernel, Number, Backend>& sweep,
                  const Boundary<BoundaryKernels, Number, Backend>&... boundaries)
      : detail::Driver<Backend>({Spec::name, SchemeExecutor<Spec, Number, Backend>::tiles,
                                 SchemeExecutor<Spec, Number, Backend>::run},
                                sweep, {boundaries...}) {}
};

}  // namespace limen
