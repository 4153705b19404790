// SchemeExecutor's members, in terms of the loops that cpu.hpp and gpu.hpp declare.
#pragma once

#include <limen/advance/pass.hpp>

namespace limen {

template <class Spec, class Number, class Backend>
detail::Tiles SchemeExecutor<Spec, Number, Backend>::tiles(
    [[maybe_unused]] const detail::TileRequest& request) {
  if constexpr (detail::evolution<Spec, Number>.form == detail::Evolution::Form::none) {
    return {};
  } else {
    return detail::PassLoops<Backend>::template tiles<Spec, Number>(request);
  }
}

template <class Spec, class Number, class Backend>
void SchemeExecutor<Spec, Number, Backend>::run([[maybe_unused]] const detail::PassShape& shape,
                                                [[maybe_unused]] const detail::PassMembers& members,
                                                [[maybe_unused]] Clock clock,
                                                [[maybe_unused]] StreamView<Backend> stream) {
  if constexpr (detail::evolution<Spec, Number>.form != detail::Evolution::Form::none) {
    detail::Pass<Spec, Number> pass;
    static_cast<detail::PassShape&>(pass) = shape;
    pass.fill(members, clock);
    detail::PassLoops<Backend>::template run<Spec, Number>(pass, stream);
  }
}

}  // namespace limen
