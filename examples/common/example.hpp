// The command line, report and exit status that all examples share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <limen/device/backend.hpp>
#include <limen/domain/ranks.hpp>
#include <limen/grid/cell.hpp>

namespace CLI {
class App;
}

namespace limen::example {

/// An example's results. Printed whole with --json; otherwise its scalars, one a line.
using Report = nlohmann::ordered_json;

/// Arguments that parse but make no sense together. Exits with 2, as a parse error does.
class BadArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The closed interval in which an option's value must lie. It never admits NaN or infinity.
struct Limits {
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
};

/// An example program, with --help, --backend, --precision and --json.
class Example {
 public:
  explicit Example(const std::string& description, std::string default_precision = "f32");
  Example(const Example&) = delete;
  Example& operator=(const Example&) = delete;
  virtual ~Example();

  // Each option's default is what `value` holds now. --help shows it if it is one that a user could
  // give, so a default outside the limits can stand for "choose for me".
  void option(const std::string& name, int& value, const std::string& help, Limits limits = {});
  void option(const std::string& name, std::int64_t& value, const std::string& help,
              Limits limits = {});
  void option(const std::string& name, double& value, const std::string& help, Limits limits = {});
  void option(const std::string& name, std::string& value, const std::string& help,
              const std::vector<std::string>& choices = {});
  /// One of `choices`, which the command line names by their `to_string`.
  template <class Choice>
    requires std::is_enum_v<Choice>
  void option(const std::string& name, Choice& value, const std::string& help,
              std::initializer_list<Choice> choices) {
    std::vector<std::string> names;
    for (const Choice choice : choices) names.emplace_back(to_string(choice));
    choose(name, std::string(to_string(value)), help, names,
           [&value, all = std::vector(choices)](std::size_t index) { value = all[index]; });
    record(name, [&value] { return std::string(to_string(value)); });
  }
  /// Three integers.
  void option(const std::string& name, Cell& value, const std::string& help, Limits limits);
  void flag(const std::string& name, bool& value, const std::string& help);

  /// The options that define the case, with their present values: all numbers, choices and flags
  /// but those that `may_change`.
  [[nodiscard]] std::string setup() const;
  void may_change(const std::string& name);

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }

  /// Parses the arguments, calls `body.operator()<Real, Backend>()` and prints the Report that it
  /// returns. Gives the exit status: 0, 2 for a bad argument, or 1 for any other error. An error
  /// ends all ranks, and only rank 0 prints the Report.
  template <class Body>
  int main(int argc, const char* const* argv, Body body) {
    return run(argc, argv, [&]() -> Report {
      if constexpr (has_gpu) {
        if (backend_ == "gpu") return with_precision<Gpu>(body);
      }
      return with_precision<Cpu>(body);
    });
  }

 protected:
  /// Called before and after the arguments are parsed.
  virtual Ranks join_ranks() { return {}; }
  virtual void check_arguments() const {}

 private:
  using Value = std::function<std::string()>;

  template <class Backend, class Body>
  Report with_precision(Body& body) const {
    if (precision_ == "f32") return body.template operator()<float, Backend>();
    return body.template operator()<double, Backend>();
  }

  void choose(const std::string& name, const std::string& usual, const std::string& help,
              const std::vector<std::string>& names, const std::function<void(std::size_t)>& set);
  int run(int argc, const char* const* argv, const std::function<Report()>& body);
  void choose_backend();
  void record(const std::string& name, Value value);
  [[nodiscard]] int fail(const std::string& message, int status) const;

  std::unique_ptr<CLI::App> parser_;
  std::vector<std::pair<std::string, Value>> setup_;
  Ranks ranks_;
  std::string backend_;
  std::string precision_;
  bool json_ = false;
};

}  // namespace limen::example
