// The class behind every generated scheme.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <limen/advance/driver.hpp>
#include <limen/execute/boundary.hpp>
#include <limen/execute/sweep.hpp>

namespace limen {

namespace detail {

template <class Spec, class Number, class Backend, class... Objects>
class StepperOf final : public Stepper<Backend> {
 public:
  explicit StepperOf(const Objects&... objects) : objects_(objects...) {}

  [[nodiscard]] const char* name() const override { return Spec::name; }

  [[nodiscard]] Participants participants(const BlockState& block) const override {
    Participants all;
    for_each([&]<std::size_t I>(const auto& object) {
      Job<KernelOf<Spec, I>> job;
      object.locate(block, block.odd, job);
      const auto given = object.given();
      Participant& one = all.emplace_back(Participant{object.field_use()});
      one.parameters.assign(given.parameters.begin(), given.parameters.end());
      one.revision = object.planner().revision();
      if constexpr (I > 0) {
        const Binding<Backend>& binding = object.planner().of(block);
        one.list_revision = binding.list_revision;
        one.entries = binding.list.entries();
        one.overhang = binding.list.overhang();
        one.from_records = binding.list.has_records();
        one.idle = one.entries.size() == 0;
        one.why_narrow = binding.why_narrow;
      }
    });
    return all;
  }

  [[nodiscard]] Tiles tiles(const TileRequest& request) const override {
    return SchemeExecutor<Spec, Number, Backend>::tiles(request);
  }

  void run_kernel(std::size_t index, const Block<Backend>& block,
                  StreamView<Backend> stream) const override {
    for_each([&]<std::size_t I>(const auto& object) {
      if (index == I) object.run(block, stream);
    });
  }

  void run_kernel(std::size_t index, const Domain<Backend>& domain, Part part,
                  StreamView<Backend> stream) const override {
    for_each([&]<std::size_t I>(const auto& object) {
      if (index == I) object.launch(domain, part, stream);
    });
  }

  void prepare(Blocks<Backend> blocks) const override {
    for_each([&]<std::size_t I>(const auto& object) { object.prepare(blocks); });
  }

  void run_pass(const BlockState& block, int ahead, const PassShape& shape,
                StreamView<Backend> stream) const override {
    const bool odd = block.odd != (ahead > 0);
    Pass<Spec, Number> pass;
    static_cast<PassShape&>(pass) = shape;
    const auto values = std::apply(
        [](const auto&... each) { return std::tuple(each.given().parameters...); }, objects_);
    std::array<const double*, sizeof...(Objects)> parameters{};
    for_each([&]<std::size_t I>(const auto& object) {
      parameters[I] = std::get<I>(values).begin();
      const Rows rows = object.locate(block, odd, pass.template member<I>().job);
      if constexpr (I == 0) {
        pass.rows = rows;
      } else {
        pass.template member<I>().payloads = object.planner().of(block).payloads;
      }
    });
    const Clock clock =
        Pass<Spec, Number>::timed ? clock_of(block, std::is_same_v<Backend, Gpu>, ahead) : Clock{};
    SchemeExecutor<Spec, Number, Backend>::run(pass, parameters.data(), clock, stream);
  }

 private:
  template <std::size_t I = 0, class Visit>
  void for_each(const Visit& visit) const {
    visit.template operator()<I>(std::get<I>(objects_));
    if constexpr (I + 1 < sizeof...(Objects)) for_each<I + 1>(visit);
  }

  std::tuple<Objects...> objects_;
};

}  // namespace detail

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
      : detail::Driver<Backend>(
            std::make_shared<
                detail::StepperOf<Spec, Number, Backend, Sweep<SweepKernel, Number, Backend>,
                                  Boundary<BoundaryKernels, Number, Backend>...>>(sweep,
                                                                                  boundaries...)) {}
};

}  // namespace limen
