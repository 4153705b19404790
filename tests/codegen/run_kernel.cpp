// Runs one of compiled.py's kernels on arrays from a file, and prints the results.
//
// Both are named arrays: a line with the name, then a line of numbers. A field's numbers
// go by component, z, y and x, ghost cells included, and a complex value is two of them.
#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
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
#include <limen/execute/cell_list.hpp>
#include <limen/execute/random.hpp>
#include <limen/execute/sweep.hpp>
#include <limen/grid/transfer.hpp>

#include "kernel_list.hpp"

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

  operator limen::Seed() {
    number_ += 2;
    return static_cast<std::uint32_t>(arrays_->at("seed")[0]);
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

/// To the cells that are not in the domain.
template <class Kernel, class Number, class List, class Backend>
void bind_list(List& list, const limen::Block<Backend>& block, const Arrays& arrays) {
  const limen::Box cells = block.geometry().with_ghosts(ghost);
  const std::vector<double>& domain = arrays.at("(domain)");
  const auto is_boundary = [&](limen::Cell cell) {
    return domain.at(static_cast<std::size_t>(cells.index_of(cell))) == 0;
  };
  const auto payload = [&](limen::Cell cell) {
    std::array<Number, Kernel::traits.payloads> numbers{};
    std::int64_t index = cells.index_of(cell);
    for (Number& number : numbers) {
      number = static_cast<Number>(arrays.at("(payloads)").at(static_cast<std::size_t>(index)));
      index += cells.count();
    }
    return std::bit_cast<typename Kernel::template Payload<Number>>(numbers);
  };
  if constexpr (limen::is_cell_list<Kernel>) {
    list.bind(block, is_boundary, payload);
  } else {
    list.bind(block, is_boundary, [&](limen::Link link) { return payload(link.cell); });
  }
}

template <class Kernel, class Backend>
void run(const Arrays& arrays) {
  using Number = std::conditional_t<Kernel::template built_for<float>, float, double>;
  using Arguments = typename Kernel::template Arguments<Number>;
  const std::vector<int> n(arrays.at("(size)").begin(), arrays.at("(size)").end());
  limen::Block<Backend> block(n.size() == 2 ? limen::Extent(n[0], n[1])
                                            : limen::Extent(n[0], n[1], n[2]));
  if (arrays.contains("(step)")) block.set_step(static_cast<std::int64_t>(arrays.at("(step)")[0]));
  NextArgument<Kernel, Backend> next(block, arrays);
  const auto arguments = make_arguments<Arguments>(next);
  constexpr bool sweeps = Kernel::traits.kind == limen::Kind::sweep;
  using List =
      std::conditional_t<limen::is_cell_list<Kernel>, limen::CellList<Kernel, Number, Backend>,
                         limen::Boundary<Kernel, Number, Backend>>;
  std::conditional_t<sweeps, limen::Sweep<Kernel, Number, Backend>, List> kernel(arguments);
  if constexpr (!sweeps) bind_list<Kernel, Number>(kernel, block, arrays);
  if constexpr (Kernel::traits.sums > 0) {
    using Sums = std::array<double, Kernel::traits.sums>;
    print_array("(sums)", std::bit_cast<Sums>(kernel.measure(block)));
  }
  kernel.run(block);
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
void run_one_of(std::tuple<Kernels...> /*kernels*/, const std::string& name, const Arrays& arrays) {
  const std::map<std::string, void (*)(const Arrays&)> runs{
      {Kernels::traits.name, run<Kernels, Backend>}...};
  runs.at(name)(arrays);
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw limen::Error("usage: run_kernel KERNEL cpu|gpu FILE");
  if (std::string_view(words[2]) == "cpu") {
    run_one_of<limen::Cpu>(compiled::Kernels{}, words[1], read_arrays(words[3]));
  } else if constexpr (limen::has_gpu) {
    run_one_of<limen::Gpu>(compiled::Kernels{}, words[1], read_arrays(words[3]));
  } else {
    throw limen::Error("this build has no GPU back end");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
