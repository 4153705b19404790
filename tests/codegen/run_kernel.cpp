// Runs one of compiled.py's kernels on arrays from a file, and prints the results.
//
// Both are named arrays: a line with the name, then a line of numbers. A field's numbers
// go by component, z, y and x, ghost cells included, and a complex value is two of them.
#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/grid/transfer.hpp>

#include "Integers.hpp"
#include "LongSum.hpp"
#include "Random0.hpp"
#include "Random1.hpp"
#include "Random2.hpp"
#include "Random22.hpp"
#include "Random23.hpp"
#include "Random3.hpp"
#include "Sweep.hpp"
#include "class_.hpp"

namespace {

using Arrays = std::map<std::string, std::vector<double>>;

constexpr int ghost = 2;

Arrays read_arrays(const std::string& path) {
  std::ifstream file(path);
  Arrays arrays;
  for (std::string name, line; std::getline(file, name) && std::getline(file, line);) {
    std::istringstream numbers(line);
    arrays[name].assign(std::istream_iterator<double>(numbers), {});
  }
  return arrays;
}

template <class Numbers>
void print_array(std::string_view name, const Numbers& numbers) {
  std::cout << name << '\n';
  for (const double number : numbers) std::cout << std::hexfloat << number << ' ';
  std::cout << '\n';
}

/// A field's real numbers, two for each complex one.
template <class T>
auto parts_of(limen::HostField<T>& values) {
  using Part = typename limen::detail::PartOf<T>::Type;
  const auto count = values.cells().count() * values.components() * limen::element_of<T>.parts;
  return std::span(reinterpret_cast<Part*>(values.data()), static_cast<std::size_t>(count));
}

/// Converts to each member of a kernel's `Arguments` in turn.
template <class Kernel, class Backend>
class NextArgument {
 public:
  NextArgument(limen::Block<Backend>& block, const Arrays& arrays)
      : block_(&block), arrays_(&arrays) {}

  template <class T>
  operator limen::Field<T>() {
    const limen::SlotUse& use = Kernel::slots.at(slot_);
    bool next = false;
    while (slot_ < Kernel::slots.size() && Kernel::slots[slot_].name == std::string(use.name)) {
      next |= Kernel::slots[slot_++].next;
    }
    const auto field = block_->template add<T>(
        use.name, {.components = use.components, .ghost = ghost, .next = next});
    auto values = download(*block_, field);
    const std::vector<double>& given = arrays_->at(use.name);
    std::size_t index = 0;
    for (auto& part : parts_of(values)) {
      part = static_cast<std::remove_reference_t<decltype(part)>>(given.at(index++));
    }
    upload(*block_, field, values);
    return field;
  }

  template <std::size_t N>
  operator limen::Parameter<N>() {
    std::array<double, N> numbers{};
    for (double& number : numbers) number = arrays_->at(Kernel::parameters.at(number_++).name)[0];
    return std::make_from_tuple<limen::Parameter<N>>(numbers);
  }

 private:
  limen::Block<Backend>* block_;
  const Arrays* arrays_;
  std::size_t slot_ = 0;
  std::size_t number_ = 0;
};

/// No member has a default, so only the full count of arguments compiles.
template <class Arguments, class Next, class... Earlier>
Arguments make_arguments(Next& next, Earlier&... earlier) {
  if constexpr (requires { Arguments{{}, earlier...}; }) {
    return Arguments{{}, earlier...};
  } else {
    return make_arguments<Arguments>(next, earlier..., next);
  }
}

template <class Kernel, class Number, class Backend>
void bind_and_measure(limen::Boundary<Kernel, Number, Backend>& boundary,
                      const limen::Block<Backend>& block, const Arrays& arrays) {
  const limen::Box cells = block.geometry().with_ghosts(ghost);
  const std::vector<double>& domain = arrays.at("(domain)");
  const auto is_boundary = [&](limen::Cell cell) {
    return domain.at(static_cast<std::size_t>(cells.index_of(cell))) == 0;
  };
  boundary.bind(block, is_boundary, [&](limen::Link link) {
    std::array<Number, Kernel::traits.payloads> numbers{};
    std::int64_t index = cells.index_of(link.cell);
    for (Number& number : numbers) {
      number = static_cast<Number>(arrays.at("(payloads)").at(static_cast<std::size_t>(index)));
      index += cells.count();
    }
    return std::bit_cast<typename Kernel::template Payload<Number>>(numbers);
  });
  if constexpr (Kernel::traits.sums > 0) {
    using Sums = std::array<double, Kernel::traits.sums>;
    print_array("(sums)", std::bit_cast<Sums>(boundary.measure(block)));
  }
}

template <class Kernel, class Backend>
void run(const Arrays& arrays) {
  using Number = std::conditional_t<Kernel::template built_for<float>, float, double>;
  using Arguments = typename Kernel::template Arguments<Number>;
  const std::vector<int> n(arrays.at("(size)").begin(), arrays.at("(size)").end());
  limen::Block<Backend> block(n.size() == 2 ? limen::Extent(n[0], n[1])
                                            : limen::Extent(n[0], n[1], n[2]));
  NextArgument<Kernel, Backend> next(block, arrays);
  const auto arguments = make_arguments<Arguments>(next);
  if constexpr (Kernel::traits.kind == limen::Kind::sweep) {
    limen::Sweep<Kernel, Number, Backend>(arguments).run(block);
  } else {
    limen::Boundary<Kernel, Number, Backend> boundary(arguments);
    bind_and_measure(boundary, block, arrays);
    boundary.run(block);
  }
  block.end_step();

  const auto print = [&](const auto& argument) {
    if constexpr (requires { argument.name(); }) {
      auto values = download(block, argument);
      print_array(argument.name(), parts_of(values));
    }
  };
  std::apply([&](const auto&... each) { (print(each), ...); }, Kernel::tie(arguments));
}

template <class Backend, class... Kernels>
void run_one_of(const std::string& name, const Arrays& arrays) {
  const std::map<std::string, void (*)(const Arrays&)> runs{
      {Kernels::traits.name, run<Kernels, Backend>}...};
  runs.at(name)(arrays);
}

template <class Backend>
void run_named(const std::string& name, const Arrays& arrays) {
  using namespace compiled;
  run_one_of<Backend, Random0Kernel, Random1Kernel, Random2Kernel, Random3Kernel, Random22Kernel,
             Random23Kernel, IntegersKernel, LongSumKernel, SweepKernel, class_Kernel>(name,
                                                                                       arrays);
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw limen::Error("usage: run_kernel KERNEL cpu|gpu FILE");
  if (std::string_view(words[2]) == "cpu") {
    run_named<limen::Cpu>(words[1], read_arrays(words[3]));
  } else if constexpr (limen::has_gpu) {
    run_named<limen::Gpu>(words[1], read_arrays(words[3]));
  } else {
    throw limen::Error("this build has no GPU back end");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
