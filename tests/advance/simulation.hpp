// A scheme in a World, which can take plain steps or advance, and be changed in between.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include <limen/advance/scheme.hpp>
#include <limen/grid/inspect.hpp>
#include <limen/grid/wrap.hpp>

#include "support/caller_array.hpp"
#include "support/grids.hpp"
#include "world.hpp"

namespace limen::test {

template <class Number>
const Field<Number> u("u");

template <class Kernels>
auto scheme_of(const Kernels& kernels) {
  return std::make_from_tuple<typename Kernels::Scheme>(
      std::tuple_cat(std::tuple(kernels.sweep), kernels.boundaries));
}

template <class Kernels, class Visit>
void each_boundary(Kernels& kernels, Visit visit) {
  int k = 0;
  std::apply([&](auto&... boundary) { (visit(boundary, ++k), ...); }, kernels.boundaries);
}

/// Calls `use` with no payload, with one for all links or with one per link.
template <class Kernel, class Number, class Backend, class Use>
void with_payload(const Boundary<Kernel, Number, Backend>& /*boundary*/, int k, int seed, Use use) {
  constexpr auto count = static_cast<std::size_t>(Kernel::traits.payloads);
  if constexpr (count == 0) {
    use();
  } else {
    const auto per_link = [seed](Link link) {
      std::array<Real<Number>, count> numbers{};
      int index = link.direction;
      for (auto& number : numbers) {  // several numbers are a velocity, and one may be a distance
        number =
            static_cast<Real<Number>>((count > 1 ? 0.01 : 1) * noise(seed, link.cell, index += 32));
      }
      return std::bit_cast<typename Kernel::template Payload<Real<Number>>>(numbers);
    };
    (seed + k) % 2 == 0 ? use(per_link) : use(per_link(Link{}));
  }
}

template <class Kernels, class Target>
std::vector<double> forces_of(Kernels& kernels, const Target& target) {
  std::vector<double> forces;
  each_boundary(kernels, [&]<class Each>(Each& boundary, int) {
    if constexpr (!std::is_same_v<typename Each::Sums, detail::Nothing>) {
      for (const double part : boundary.measure(target).force) forces.push_back(part);
    }
  });
  return forces;
}

/// What must be the same under every schedule.
struct Outcome {
  std::int64_t step;
  std::uint64_t checksum;
  std::vector<double> forces;
};

/// `Case` has `needs`, `Number`, `Scheme`, `sweep`, a tuple of `boundaries` and `retune()`.
/// It may have `add_fields(block)`, and an `output`: a second field that its sweep writes.
template <template <class> class Case, class Backend>
class Simulation {
 public:
  using Kernels = Case<Backend>;
  using Number = typename Kernels::Number;

  explicit Simulation(const World& world) : block(world.extent(), world.where()) {
    const FieldOptions& options = world.options;
    if (world.adopted) {
      const int components = std::max(Kernels::needs.components, options.lattice.size);
      for (int k = 0; k < (options.streaming == Streaming::pull ? 2 : 1); ++k) {
        arrays.emplace_back(block.geometry(), components, options.ghost, options.layout);
      }
      block.adopt("u", arrays[0].view(),
                  {.next = arrays.size() > 1 ? arrays[1].view().origin : nullptr,
                   .lattice = options.lattice,
                   .streaming = options.streaming});
    } else {
      block.template add<Number>("u", options);
    }
    set_first_values(block, u);
    if constexpr (requires { Kernels::add_fields(block); }) Kernels::add_fields(block);
    bind(world);
  }

  void bind(const World& world) {
    flags_ = Flags<Backend>(block);
    set_owners(flags_, world, Kernels::needs.boundaries);
    each_boundary(kernels, [&](auto& boundary, int k) {
      with_payload(boundary, k, world.size.x,
                   [&](auto... payload) { bind_one(boundary, k, world, payload...); });
    });
  }

  void update_payloads(int seed) {
    each_boundary(kernels, [&](auto& boundary, int k) {
      with_payload(boundary, k, seed,
                   [&](auto... payload) { (boundary.update(block, payload), ...); });
    });
  }

  void plain_steps(int steps) {
    for (int step = 0; step < steps; ++step) {
      wrap(block, u);
      if constexpr (requires { kernels.output; }) wrap(block, kernels.output);
      each_boundary(kernels, [&](auto& boundary, int) { boundary.run(block); });
      kernels.sweep.run(block);
      block.end_step();
    }
  }

  [[nodiscard]] HostField<Number> values() const { return download(block, u); }

  Outcome state() {
    check_finite(block, u, flags_, flag(0));
    Outcome state{block.step(), checksum(block, u, flags_, flag(0)), {}};
    if constexpr (requires { kernels.output; })
      state.checksum += checksum(block, kernels.output, flags_, flag(0));
    wrap(block, u);
    state.forces = forces_of(kernels, block);
    return state;
  }

  Block<Backend> block;
  Field<Number> u{"u"};
  std::vector<CallerArray<Number, Backend>> arrays;
  Kernels kernels;
  typename Kernels::Scheme scheme = scheme_of(kernels);

 private:
  template <class Kernel, class... Payload>
  void bind_one(Boundary<Kernel, Number, Backend>& boundary, int k, const World& world,
                const Payload&... payload) {
    if (world.binding == Binding::predicates) {
      boundary.bind(block, [&](Cell cell) { return world.owner(cell) == k; }, payload...);
    } else if (world.binding == Binding::records && !Kernel::traits.tests_domain) {
      boundary.bind(block, records_of(world, k, Kernel::traits.stencil), Naming::domain_cell,
                    payload...);
    } else {
      const bool more = world.binding == Binding::overlapping && k < Kernels::needs.boundaries;
      boundary.bind(block, flags_,
                    {.boundary = {flag(k), flag(more ? k + 1 : k)}, .domain = flag(0)}, payload...);
    }
  }

  static auto records_of(const World& world, int k, Stencil stencil) {
    constexpr int axes = Kernels::needs.dimensions;
    std::vector<Array<std::int32_t, axes + 1>> records;
    for_each_cell({{}, world.size}, [&](Cell cell) {
      for (int d = 1; d < stencil.size && world.owner(cell) == 0; ++d) {
        if (world.owner(image(cell + stencil.offset(d), world.period)) != k) continue;
        auto& record = records.emplace_back();
        for (int axis = 0; axis < axes; ++axis) record[axis] = cell[axis];
        record[axes] = d;
      }
    });
    return records;
  }

  Flags<Backend> flags_{block};
};

}  // namespace limen::test
