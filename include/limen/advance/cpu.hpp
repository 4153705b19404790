// A scheme's passes on the CPU, row by row. For generated .cpp files.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <limen/advance/cpu_tiles.hpp>
#include <limen/advance/executor_members.hpp>
#include <limen/advance/fused_links.hpp>
#include <limen/advance/marked_cells.hpp>
#include <limen/execute/cpu.hpp>

namespace limen::detail {

/// The first cell of a row, from `x` on, whose word is greater than `plain`.
LIMEN_INLINE int next_above(std::uint32_t plain, const std::uint32_t* words, int x, int end) {
  constexpr int group = 32;
  constexpr int ahead = 512;
  for (; x < end && end >= group; x += group) {
    const int first = std::min(x, end - group);
    for (const int half : {0, group / 2}) __builtin_prefetch(words + x + ahead + half);
    std::uint32_t found = 0;
    for (int k = 0; k < group; ++k) found |= (words[first + k] > plain ? 1U : 0U) << k;
    if (found >> (x - first) != 0) return x + lowest_set_bit(found >> (x - first));
  }
  while (x < end && words[x] <= plain) ++x;
  return x;
}

/// Before their sweep, rows put what they pull across seams and from walls where lists would.
template <class Spec, class Number>
class StreamingRows {
  using Links = FusedLinks<Spec, Number>;

 public:
  explicit StreamingRows(const Pass<Spec, Number>& pass) : pass_(pass) {
    for (int d = 1; d < Links::size; ++d) {
      leaving_[d] = Links::address(pass, {}, d);
      returning_[d] =
          Links::address(pass, Links::lattice().offset(d), Links::lattice().opposite(d));
    }
  }

  void advance(const RowSweep<KernelOf<Spec, 0>, Number>& sweep, Box rows) const {
    const bool has_links = pass_.map.words != nullptr;
    if (pass_.period != Cell{}) for_each_row(rows, [&](Box row) { pull_images(row); });
    if (has_links) for_each_row(rows, [&](Box row) { apply_links(row); });
    if (!has_links || !pass_.in_place || !has_solid(rows)) return sweep.run(rows);

    // In place, a solid cell would overwrite the populations that its neighbours' links read.
    for_each_row(rows, [&](Box row) {
      const std::uint32_t* const words = words_of(row);
      for (Box run = row; run.begin.x < row.end.x; run.begin.x = run.end.x + 1) {
        run.end.x = static_cast<int>(
            std::find(words + run.begin.x, words + row.end.x, LinkMap::solid) - words);
        if (run.end.x > run.begin.x) sweep.run(run);
      }
    });
  }

 private:
  [[nodiscard]] const std::uint32_t* words_of(Box row) const {
    return pass_.map.words + Box{{}, pass_.size}.index_of({0, row.begin.y, row.begin.z});
  }

  /// A pass takes whole rows of one plane, whose words follow each other.
  [[nodiscard]] bool has_solid(Box rows) const {
    const std::uint32_t* const words = words_of(rows);
    return std::count(words, words + rows.count(), LinkMap::solid) > 0;
  }

  void pull_images(Box row) const {
    const std::int64_t stride = this->stride().x;
    for_each_bit<Links::lattice().moving()>([&](auto q) LIMEN_INLINED {
      constexpr Cell back = -Links::lattice().offset(decltype(q)::value);
      const Cell source = row.begin + Cell{0, back.y, back.z};
      const Cell image = Links::neighbour(pass_, row.begin, {0, back.y, back.z});
      const bool crosses_x = back.x != 0 && pass_.period.x != 0;
      if (image == source && !crosses_x) return;
      Number* const to = Links::address(pass_, source, q.value);
      const Number* const from = Links::address(pass_, image, q.value);
      if (image != source) {
        for (int x = back.x; x < row.end.x + back.x; ++x) to[x * stride] = from[x * stride];
      }
      const int ghost = back.x < 0 ? -1 : row.end.x;
      if (crosses_x) to[ghost * stride] = from[(ghost - back.x * row.end.x) * stride];
    });
  }

  void apply_links(Box row) const {
    const std::uint32_t* const words = words_of(row);
    for (Cell cell = row.begin;
         (cell.x = next_above(LinkMap::solid, words, cell.x, row.end.x)) < row.end.x;) {
      const std::uint32_t word = words[cell.x];
      int count = 1;
      if (LinkMap::has_record(word)) {
        apply_record(cell, word);
      } else {
        while (cell.x + count < row.end.x && words[cell.x + count] == word) ++count;
        unrolled<kernel_count<Spec>>([&](auto i) LIMEN_INLINED {
          constexpr std::size_t index = decltype(i)::value;
          constexpr std::uint32_t owner = owner_bit<Spec, Number, index>;
          if constexpr (owner != 0) {
            if ((word & owner) != 0) reflect<index>(cell, count, word & LinkMap::links);
          }
        });
      }
      cell.x += count;
    }
  }

  /// For `count` cells in a row that have the same links. With the owner known, a wall at rest
  /// comes down to a copy, with no branch on the direction.
  template <std::size_t Owner>
  LIMEN_INLINE void reflect(Cell first, int count, std::uint32_t links) const {
    const Strides stride = this->stride();
    for (; links != 0; links &= links - 1) {
      const int d = lowest_set_bit(links);
      const Number* from = leaving_[d] + stride.to(first);
      Number* to = returning_[d] + stride.to(first);
      for (Cell cell = first; cell.x < first.x + count;
           ++cell.x, from += stride.x, to += stride.x) {
        Number value = *from;
        with_bit<Links::lattice().moving()>(d, [&](auto known) LIMEN_INLINED {
          value = narrowed<Number>(Links::template unrounded<Owner, decltype(known)::value>(
              pass_, cell, widened(value), 0));
        });
        *to = value;
      }
    }
  }

  void apply_record(Cell cell, std::uint32_t word) const {
    Links::for_each_recorded(pass_, word, [&](const LinkMap::Row* record, int link, int d) {
      if (record[link + 1].item.kernel == 0) return;  // a ghost cell, whose value is in place
      returning_[d][stride().to(cell)] = Links::template returning<false>(
          pass_, cell, typename Links::InMemory{}, 0, record, link, d);
    });
  }

  [[nodiscard]] const Strides& stride() const {
    return pass_.template member<0>().job.slots[Links::slot].stride;
  }

  Pass<Spec, Number> pass_;
  /// By direction: where the populations of cell (0, 0, 0)'s link lie.
  Array<const Number*, Links::size> leaving_{};
  Array<Number*, Links::size> returning_{};
};

/// After their sweep, rows put back their held cells, and copy themselves to their periodic images.
template <class Spec, class Number>
class StencilRows {
  using Sweep = KernelOf<Spec, 0>;
  static constexpr int slot = evolution<Spec, Number>.slot;

 public:
  explicit StencilRows(const Pass<Spec, Number>& pass) : pass_(pass) {}

  void advance(const RowSweep<Sweep, Number>& sweep, Box rows) const {
    sweep.run(rows);
    if (pass_.held.words != nullptr) for_each_row(rows, [&](Box row) { restore_held(row); });
    if (pass_.period != Cell{}) for_each_row(rows, [&](Box row) { push_images(row); });
  }

  /// Sets the boundary cells in what this step has written, for the next step. Ghost rows beside
  /// `rows` are included.
  void set_marked(Box rows) const {
    const Box& cells = pass_.marked.cells;
    for (int axis = 1; axis < 3; ++axis) {
      if (rows.begin[axis] == 0) rows.begin[axis] = cells.begin[axis];
      if (rows.end[axis] == pass_.size[axis]) rows.end[axis] = cells.end[axis];
    }
    for_each_row(rows, [&](Box row) {
      const Cell first{cells.begin.x, row.begin.y, row.begin.z};
      const std::uint32_t* const words = &pass_.marked.word(first);
      const int count = cells.size().x;
      for (int x = 0; (x = next_above(0, words, x, count)) < count; ++x) {
        const Cell cell = first + Cell{x, 0, 0};
        set_marked_cell<Spec, Number>(pass_, cell, words[x], Written{pass_, cell}, 1);
      }
      if (pass_.period != Cell{}) push_images(row);
    });
  }

 private:
  struct Written {
    const Pass<Spec, Number>& pass;
    Cell cell;

    template <int C>
    [[nodiscard]] LIMEN_INLINE Real<Number>& at(Cell offset) const {
      return *pass.template member<0>().job.template address<Number, slot + 1, C>(
          wrapped(cell + offset, pass.period));
    }
  };

  void restore_held(Box row) const {
    for (Cell cell = row.begin; cell.x < row.end.x; cell.x += HeldCells::word_bits) {
      for (std::uint32_t rest = pass_.held.word(cell); rest != 0; rest &= rest - 1) {
        const Cell held = cell + Cell{lowest_set_bit(rest), 0, 0};
        copy_cell<slot>(pass_.template member<0>().job, held, held);
      }
    }
  }

  template <int From>
  LIMEN_INLINE static void copy_cell(const Job<Sweep>& job, Cell to, Cell from) {
    unrolled<evolution<Spec, Number>.components>([&](auto c) LIMEN_INLINED {
      constexpr int component = decltype(c)::value;
      *job.template address<Number, slot + 1, component>(to) =
          *job.template address<Number, From, component>(from);
    });
  }

  void push_images(Box row) const {
    constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
    const Job<Sweep>& job = pass_.template member<0>().job;
    const Cell first = row.begin;
    for (int k = 0; pass_.period.x != 0 && k < reach; ++k) {
      for (const int x : {-1 - k, row.end.x + k}) {
        copy_cell<slot + 1>(job, {x, first.y, first.z},
                            {wrapped(x, pass_.period.x), first.y, first.z});
      }
    }
    const auto for_each_image = [&](int axis, const auto& visit) {
      const int period = pass_.period[axis];
      if (period == 0) return visit(first[axis]);
      for (int i = (first[axis] + reach) % period - reach; i < period + reach; i += period) {
        visit(i);
      }
    };
    for_each_image(2, [&](int z) {
      for_each_image(1, [&](int y) {
        if (y == first.y && z == first.z) return;
        for (int x = -reach; x < row.end.x + reach; ++x) {
          copy_cell<slot + 1>(job, {x, y, z}, {x, first.y, first.z});
        }
      });
    });
  }

  Pass<Spec, Number> pass_;
};

template <>
struct PassLoops<Cpu> {
  template <class Spec, class Number>
  static Tiles tiles(const TileRequest& request) {
    constexpr Evolution field = evolution<Spec, Number>;
    constexpr std::size_t bytes =
        sizeof(Stored<KernelOf<Spec, 0>, Number, field.slot>) * field.components;
    return choose_cpu_tiles(request, bytes, (request.marked ? 2 : 1) * reach<Spec, Number>);
  }

  template <class Spec, class Number>
  static void run(const Pass<Spec, Number>& pass, StreamView<Cpu> /*stream*/) {
    constexpr Evolution field = evolution<Spec, Number>;
    using Sweep = KernelOf<Spec, 0>;
    using Step = std::conditional_t<field.form == Evolution::Form::streaming,
                                    StreamingRows<Spec, Number>, StencilRows<Spec, Number>>;

    // Without a clock, the steps from -1 on take turns at two forms.
    const bool alike = !Pass<Spec, Number>::timed && !pass.tiles.one_array;
    std::vector<std::pair<Step, RowSweep<Sweep, Number>>> forms;
    const int end = alike ? 1 : pass.tiles.steps;
    const std::int64_t cells = Box{{}, pass.size}.count();
    forms.reserve(static_cast<std::size_t>(end) + 1);
    for (int step = -1; step < end; ++step) {
      const Pass<Spec, Number> own = at_step(pass, step);
      const auto& sweep = own.template member<0>();
      // After steps within one array, the other one is not in cache.
      const bool revisits = pass.tiles.steps > 1 && (!pass.tiles.one_array || own.in_place);
      forms.emplace_back(std::piecewise_construct, std::tie(own),
                         std::tie(sweep.job, pass.rows, sweep.constants, cells, revisits));
    }
    const auto form = [&](int step) -> const auto& {
      return forms[static_cast<std::size_t>(alike ? (step + 1) % 2 : step + 1)];
    };
    const auto advance = [&](Box rows, int step) {
      form(step).first.advance(form(step).second, rows);
    };
    if constexpr (has_marks<Spec, Number>) {
      // Boundary cells that change take a half step of their own before each sweep.
      const auto take_half = [&](Box rows, int half) {
        half % 2 == 1 ? advance(rows, half / 2) : form(half / 2 - 1).first.set_marked(rows);
      };
      PassShape halves = pass;
      halves.tiles.steps *= 2;
      if (pass.marked.words != nullptr)
        return for_each_tile(halves, Sweep::traits.dimensions, reach<Spec, Number>,
                             Callback<Box, int>(take_half));
    }
    for_each_tile(pass, Sweep::traits.dimensions, reach<Spec, Number>, Callback<Box, int>(advance));
  }

 private:
  /// The pass with the addresses and constants of one of its steps.
  template <class Spec, class Number>
  static Pass<Spec, Number> at_step(Pass<Spec, Number> pass, int step) {
    constexpr Evolution field = evolution<Spec, Number>;
    constexpr int size = field.lattice.size;
    auto& job = pass.template member<0>().job;
    std::int64_t* const from = job.places.begin() + places_before<KernelOf<Spec, 0>, field.slot>;
    std::int64_t* const to = from + size;
    pass.skip(step);
    if (pass.tiles.one_array && step < pass.tiles.steps / 2 * 2) {
      // The first step of a pair leaves each population where it has pulled the opposite one from.
      pass.in_place = true;
      job.slots[field.slot + 1] = job.slots[field.slot];
      const Strides& stride = job.slots[field.slot].stride;
      for (int q = 0; q < size; ++q)
        to[q] = stride.to(field.lattice.offset(q)) + from[field.lattice.opposite(q)];
    } else if (step % 2 != 0) {
      std::swap(job.slots[field.slot], job.slots[field.slot + 1]);
    }
    if (step % 2 != 0) std::swap_ranges(from, to, to);
    return pass;
  }

  template <class Spec, class Number>
  static constexpr int reach =
      slot_facts<KernelOf<Spec, 0>, Number>[evolution<Spec, Number>.slot].reach;
};

}  // namespace limen::detail
