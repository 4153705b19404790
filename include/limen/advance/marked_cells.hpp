// A plain stencil's boundary cells, set inside a pass, on any back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <limen/advance/pass.hpp>

namespace limen::detail {

/// The slot in which kernel I of a scheme sets the evolving field; -1 if a pass cannot apply it.
template <class Spec, class Number, std::size_t I>
inline constexpr int set_slot =
    I == 0 ? -1
           : set_slot_of(facts_of<KernelOf<Spec, I>, Number>, evolution<Spec, Number>.components);

/// Whether a scheme's passes may have MarkedCells.
template <class Spec, class Number>
inline constexpr bool has_marks = []<std::size_t... I>(std::index_sequence<I...> /*kernels*/) {
  return evolution<Spec, Number>.form == Evolution::Form::stencil &&
         ((sets_anew(KernelOf<Spec, I>::traits) && set_slot<Spec, Number, I> >= 0) || ...);
}(std::make_index_sequence<kernel_count<Spec>>{});

/// A boundary cell whose evolving field is `values.at<C>(offset from that cell)`.
template <class Kernel, class Number, int FieldSlot, class Values>
struct MarkedSite : MemorySite<Kernel, Number> {
  Values values;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto load() const {
    if constexpr (Slot == FieldSlot) {
      return values.template at<C>(-this->link);
    } else {
      return MemorySite<Kernel, Number>::template load<Slot, X, Y, Z, C>();
    }
  }
  template <int Slot, int X, int Y, int Z, int C>
  LIMEN_INLINE void store(Real<Number> value) {
    values.template at<C>({}) = value;
  }
};

/// Sets a cell whose word is not 0, for a step of the pass.
template <class Spec, class Number, class Values>
LIMEN_INLINE void set_marked_cell(const Pass<Spec, Number>& pass, Cell cell, std::uint32_t word,
                                  Values values, int step) {
  const MarkedCells::Mark mark = pass.marked.marks[word];
  unrolled<kernel_count<Spec>>([&](auto i) LIMEN_INLINED {
    constexpr std::size_t index = decltype(i)::value;
    using Kernel = KernelOf<Spec, index>;
    if constexpr (set_slot<Spec, Number, index> >= 0) {
      if (mark.kernel != index) return;
      const auto& member = pass.template member<index>();
      MarkedSite<Kernel, Number, set_slot<Spec, Number, index>, Values> site{{{member.job, cell}},
                                                                             values};
      site.take_payload(member.payloads, mark.entry);
      if constexpr (traits_of<Kernel>.kind == Kind::cell) {
        Kernel::template apply<0, Real<Number>>(site, pass.template constants_at<index>(step));
      } else {
        MeanSite<Kernel, Number, decltype(site)>{site}.apply(
            mark.links, pass.template constants_at<index>(step));
      }
    }
  });
}

}  // namespace limen::detail
