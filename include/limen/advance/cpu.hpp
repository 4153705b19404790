// A scheme's passes on the CPU, row by row. For generated .cpp files.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <limen/advance/cpu_tiles.hpp>
#include <limen/advance/executor_members.hpp>
#include <limen/advance/fused_links.hpp>
#include <limen/execute/cpu.hpp>

namespace limen::detail {

/// Before its sweep, a row puts what it pulls across seams and from walls where lists would.
template <class Spec, class Number>
class StreamingRows {
  using Links = FusedLinks<Spec, Number>;

 public:
  static void advance(const Pass<Spec, Number>& pass, Box row) {
    pull_images(pass, row);
    const auto& sweep = pass.template member<0>();
    const std::uint32_t* const words =
        pass.map.words == nullptr ? nullptr : pass.map.words + Box{{}, pass.size}.index_of(row.begin);
    if (words != nullptr) apply_links(pass, row, words);
    if (words == nullptr || !pass.in_place) {
      sweep_box<typename Links::Sweep, Number>(sweep.job, row, pass.rows, sweep.constants);
      return;
    }
    // In place, a solid cell would overwrite the populations that its neighbours' links read.
    for (Box run = row; run.begin.x < row.end.x; run.begin.x = run.end.x + 1) {
      run.end.x = static_cast<int>(std::find(words + run.begin.x, words + row.end.x, LinkMap::solid) - words);
      if (run.count() > 0) sweep_box<typename Links::Sweep, Number>(sweep.job, run, pass.rows, sweep.constants);
    }
  }

 private:
  static void pull_images(const Pass<Spec, Number>& pass, Box row) {
    if (pass.period == Cell{}) return;
    const std::int64_t stride = pass.template member<0>().job.slots[Links::slot].stride.x;
    for_each_bit<Links::lattice().moving()>([&](auto q) LIMEN_INLINED {
      constexpr Cell back = -Links::lattice().offset(decltype(q)::value);
      const Cell source = row.begin + Cell{0, back.y, back.z};
      const Cell image = Links::neighbour(pass, row.begin, {0, back.y, back.z});
      const bool crosses_x = back.x != 0 && pass.period.x != 0;
      if (image == source && !crosses_x) return;
      Number* const to = Links::address(pass, source, q.value);
      const Number* const from = Links::address(pass, image, q.value);
      if (image != source) {
        for (int x = back.x; x < row.end.x + back.x; ++x) to[x * stride] = from[x * stride];
      }
      if (crosses_x) to[(back.x < 0 ? -1 : row.end.x) * stride] = from[(back.x < 0 ? row.end.x - 1 : 0) * stride];
    });
  }

  static void apply_links(const Pass<Spec, Number>& pass, Box row, const std::uint32_t* words) {
    constexpr int group = 16;
    for (int first = 0; first < row.end.x; first += group) {
      if (first + group <= row.end.x) {
        std::uint32_t any = 0;
        for (int k = 0; k < group; ++k) any |= words[first + k];
        if (any <= LinkMap::solid) continue;
      }
      for (int x = first; x < std::min(first + group, row.end.x); ++x) {
        if (words[x] > LinkMap::solid) apply_word(pass, {x, row.begin.y, row.begin.z}, words[x]);
      }
    }
  }

  static void apply_word(const Pass<Spec, Number>& pass, Cell cell, std::uint32_t word) {
    if (!LinkMap::has_record(word)) {
      for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
        if (!has_bit(word, d.value)) return;
        constexpr Cell c = Links::lattice().offset(decltype(d)::value);
        constexpr int q = Links::lattice().opposite(decltype(d)::value);
        *Links::address(pass, cell + c, q) =
            Links::template reflect<decltype(d)::value>(pass, cell, word, *Links::address(pass, cell, d.value));
      });
      return;
    }
    Links::for_each_recorded(pass, word, [&](const LinkMap::Row* record, int link, int d) {
      if (record[link + 1].item.kernel == 0) return;  // a ghost cell, whose value is in place
      *Links::address(pass, cell + Links::lattice().offset(d), Links::lattice().opposite(d)) =
          Links::template returning<false>(pass, cell, typename Links::InMemory{}, false, record, link, d);
    });
  }
};

/// After its sweep, a row puts back its held cells, and copies itself to its periodic images.
template <class Spec, class Number>
class StencilRows {
  using Sweep = KernelOf<Spec, 0>;
  static constexpr int slot = evolution<Spec, Number>.slot;

 public:
  static void advance(const Pass<Spec, Number>& pass, Box row) {
    const auto& sweep = pass.template member<0>();
    sweep_box<Sweep, Number>(sweep.job, row, pass.rows, sweep.constants);
    for (int first = 0; pass.held.words != nullptr && first < row.end.x; first += HeldCells::word_bits) {
      const Cell cell = row.begin + Cell{first, 0, 0};
      for (std::uint32_t rest = pass.held.word(cell); rest != 0; rest &= rest - 1) {
        const Cell held = cell + Cell{lowest_set_bit(rest), 0, 0};
        copy_cell<slot>(sweep.job, held, held);
      }
    }
    if (pass.period != Cell{}) push_images(pass, row);
  }

 private:
  template <int From>
  LIMEN_INLINE static void copy_cell(const Job<Sweep>& job, Cell to, Cell from) {
    unrolled<evolution<Spec, Number>.components>([&](auto c) LIMEN_INLINED {
      constexpr int component = decltype(c)::value;
      *job.template address<Number, slot + 1, component>(to) = *job.template address<Number, From, component>(from);
    });
  }

  static void push_images(const Pass<Spec, Number>& pass, Box row) {
    constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
    const Job<Sweep>& job = pass.template member<0>().job;
    const Cell first = row.begin;
    for (int k = 0; pass.period.x != 0 && k < reach; ++k) {
      for (const int x : {-1 - k, row.end.x + k}) {
        copy_cell<slot + 1>(job, {x, first.y, first.z}, {wrapped(x, pass.period.x), first.y, first.z});
      }
    }
    const auto for_each_image = [&](int axis, const auto& visit) {
      const int period = pass.period[axis];
      if (period == 0) return visit(first[axis]);
      for (int i = (first[axis] + reach) % period - reach; i < period + reach; i += period) visit(i);
    };
    for_each_image(2, [&](int z) {
      for_each_image(1, [&](int y) {
        if (y == first.y && z == first.z) return;
        for (int x = -reach; x < row.end.x + reach; ++x) copy_cell<slot + 1>(job, {x, y, z}, {x, first.y, first.z});
      });
    });
  }
};

template <>
struct PassLoops<Cpu> {
  template <class Spec, class Number>
  static Tiles tiles(const Geometry& geometry, bool several_steps) {
    constexpr Evolution field = evolution<Spec, Number>;
    constexpr std::size_t bytes = sizeof(Stored<KernelOf<Spec, 0>, Number, field.slot>) * field.components;
    return choose_cpu_tiles(geometry, bytes, reach<Spec, Number>, several_steps);
  }

  template <class Spec, class Number>
  static void run(const Pass<Spec, Number>& pass, StreamView<Cpu> /*stream*/) {
    constexpr Evolution field = evolution<Spec, Number>;
    using Sweep = KernelOf<Spec, 0>;
    using Row = std::conditional_t<field.form == Evolution::Form::streaming, StreamingRows<Spec, Number>, StencilRows<Spec, Number>>;

    // At odd steps the field and its .next have changed places.
    std::array<Pass<Spec, Number>, 2> passes{pass, pass};
    Job<Sweep>& odd = passes[1].template member<0>().job;
    std::swap(odd.slots[field.slot], odd.slots[field.slot + 1]);
    auto* const places = odd.places.begin() + places_before<Sweep, field.slot>;
    std::swap_ranges(places, places + field.lattice.size, places + field.lattice.size);

    const auto advance = [&](Box rows, int step) {
      for (int z = rows.begin.z; z < rows.end.z; ++z) {
        for (int y = rows.begin.y; y < rows.end.y; ++y) {
          const Cell first = wrapped({0, y, z}, pass.period);
          Row::advance(passes[static_cast<std::size_t>(step % 2)], {first, first + Cell{pass.size.x, 1, 1}});
        }
      }
    };
    for_each_tile(pass, Sweep::traits.dimensions, reach<Spec, Number>, Callback<Box, int>(advance));
  }

 private:
  template <class Spec, class Number>
  static constexpr int reach = slot_facts<KernelOf<Spec, 0>, Number>[evolution<Spec, Number>.slot].reach;
};

}  // namespace limen::detail
