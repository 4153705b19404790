// A kernel and its arguments without their types, so that the host's code is compiled only once.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include <limen/execute/executor.hpp>

namespace limen::detail {

/// A kernel in one precision on one back end.
template <class Backend, class Work>
struct AnyKernel {
  const Facts* facts;
  JobLayout job;
  Reduce (*reduction)(std::size_t);
  void (*run_one)(const void*, const Units<Work>&, const double*, Clock, StreamView<Backend>);
  void (*run_many)(const void*, const UnitTables<Work>&, const double*, Clock, StreamView<Backend>);
  void (*measure)(const void*, const Units<Work>&, const Tally&, const double*, Clock,
                  StreamView<Backend>);
};

template <class Kernel, class Number, class Backend>
inline constexpr AnyKernel<Backend, Work<Kernel>> any_kernel{
    &facts_of<Kernel, Number>,
    job_layout<Kernel>,
    reduction<Kernel>,
    Executor<Kernel, Number, Backend>::run_one,
    Executor<Kernel, Number, Backend>::run_many,
    Executor<Kernel, Number, Backend>::measure};

/// Owns a kernel's `Arguments`, and sees their present values by position.
class AnyArguments {
 public:
  template <class Kernel, class Arguments>
  static AnyArguments of(Arguments arguments) {
    const auto destroy = [](void* own) { delete static_cast<Arguments*>(own); };
    const auto read = [](const void* own, const std::string** fields, double* parameters) {
      std::apply([&](const auto&... each) { (take(each, fields, parameters), ...); },
                 Kernel::tie(*static_cast<const Arguments*>(own)));
    };
    return {Owned(new Arguments(std::move(arguments)), destroy), read};
  }

  [[nodiscard]] void* get() const { return arguments_.get(); }
  /// Lists the name of the field in each slot, and the numbers of the parameters, unless null.
  void read(const std::string** fields, double* parameters) const {
    read_(get(), fields, parameters);
  }

 private:
  using Owned = std::unique_ptr<void, void (*)(void*)>;
  using Read = void (*)(const void*, const std::string**, double*);

  AnyArguments(Owned arguments, Read read) : arguments_(std::move(arguments)), read_(read) {}

  template <class Argument>
  static void take(const Argument& argument, const std::string**& fields, double*& parameters) {
    if constexpr (requires { argument.name(); }) {
      if (fields != nullptr) *fields++ = &argument.name();
    } else if (parameters != nullptr) {
      for (const double value : argument.values()) *parameters++ = value;
    }
  }

  Owned arguments_;
  Read read_;
};

}  // namespace limen::detail
