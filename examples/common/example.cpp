#include "common/example.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <filesystem>
#include <format>
#include <iostream>
#include <sstream>
#include <thread>
#include <type_traits>
#include <utility>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <limen/device/device.hpp>

namespace limen::example {
namespace {

bool admits(Limits limits, double value) { return value >= limits.min && value <= limits.max; }

std::string describe(Limits limits) {
  const bool has_min = limits.min > Limits{}.min;
  const bool has_max = limits.max < Limits{}.max;
  if (has_min && has_max) return std::format("from {:.12g} to {:.12g}", limits.min, limits.max);
  if (has_min) return std::format("at least {:.12g}", limits.min);
  if (has_max) return std::format("at most {:.12g}", limits.max);
  return "finite";
}

// CLI::Range lets NaN through.
template <class Number>
auto checker(Limits limits) {
  return [limits](const std::string& text) -> std::string {
    std::istringstream input(text);
    Number number{};
    if (input >> number && input.eof() && admits(limits, static_cast<double>(number))) return {};
    return std::format("'{}' is not {} that is {}", text,
                       std::is_integral_v<Number> ? "an integer" : "a number", describe(limits));
  };
}

/// Returns what prints the value.
template <class Number>
auto add_number(CLI::App& parser, const std::string& name, Number& value, const std::string& help,
                Limits limits) {
  CLI::Option* option = parser.add_option(name, value, help);
  option->check(checker<Number>(limits), describe(limits));
  if (admits(limits, static_cast<double>(value))) option->capture_default_str();
  return [&value] { return Report(value).dump(); };
}

void print_scalars(const Report& report) {
  for (const auto& [key, value] : report.items()) {
    if (value.is_structured()) continue;
    const std::string text = value.is_string()         ? value.get<std::string>()
                             : value.is_number_float() ? std::format("{:g}", value.get<double>())
                                                       : value.dump();
    std::println(std::cout, "{:15} {}", key, text);
  }
}

}  // namespace

Example::Example(const std::string& description, std::string default_precision)
    : parser_(std::make_unique<CLI::App>(description)), precision_(std::move(default_precision)) {
  option("--backend", backend_, "Where to run; by default the GPU, if there is one",
         {"cpu", "gpu"});
  option("--precision", precision_, "Number type", {"f32", "f64"});
  flag("--json", json_, "Print one JSON object on stdout");
  may_change("--backend");
  may_change("--json");
}

Example::~Example() = default;

void Example::option(const std::string& name, int& value, const std::string& help, Limits limits) {
  record(name, add_number(*parser_, name, value, help, limits));
}

void Example::option(const std::string& name, std::int64_t& value, const std::string& help,
                     Limits limits) {
  record(name, add_number(*parser_, name, value, help, limits));
}

void Example::option(const std::string& name, double& value, const std::string& help,
                     Limits limits) {
  record(name, add_number(*parser_, name, value, help, limits));
}

void Example::option(const std::string& name, std::string& value, const std::string& help,
                     const std::vector<std::string>& choices) {
  CLI::Option* added = parser_->add_option(name, value, help)->capture_default_str();
  if (choices.empty()) {
    // As from a shell variable that is not set. A run that ignored it might start from scratch.
    added->check(
        [](const std::string& text) { return std::string(text.empty() ? "it is empty" : ""); });
    return;
  }
  added->check(CLI::IsMember(choices));
  record(name, [&value] { return value; });
}

void Example::option(const std::string& name, Cell& value, const std::string& help, Limits limits) {
  const auto take = [&value](const std::vector<int>& n) { value = {n[0], n[1], n[2]}; };
  parser_->add_option_function<std::vector<int>>(name, take, help)
      ->expected(3)
      ->check(checker<int>(limits), describe(limits));
  record(name, [&value] { return to_string(value); });
}

void Example::choose(const std::string& name, const std::string& usual, const std::string& help,
                     const std::vector<std::string>& names,
                     const std::function<void(std::size_t)>& set) {
  const auto take = [names, set](const std::string& chosen) {
    set(static_cast<std::size_t>(std::ranges::find(names, chosen) - names.begin()));
  };
  parser_->add_option_function<std::string>(name, take, help)
      ->check(CLI::IsMember(names))
      ->default_str(usual);
}

void Example::flag(const std::string& name, bool& value, const std::string& help) {
  parser_->add_flag(name, value, help);
  record(name, [&value] { return value ? "on" : "off"; });
}

void Example::record(const std::string& name, Value value) {
  setup_.emplace_back(name, std::move(value));
}

void Example::may_change(const std::string& name) {
  std::erase_if(setup_, [&](const auto& option) { return option.first == name; });
}

std::string Example::setup() const {
  std::string text;
  for (const auto& [name, value] : setup_) text += (text.empty() ? "" : " ") + name + ' ' + value();
  return text;
}

void Example::choose_backend() {
  if (backend_.empty()) {
    backend_ = gpu_count() > 0 ? "gpu" : "cpu";
  } else if (backend_ == "gpu" && gpu_count() == 0) {
    throw BadArgument(has_gpu ? "--backend gpu: no GPU was found"
                              : "--backend gpu: this program was built without a GPU toolkit");
  }
}

int Example::fail(const std::string& message, int status) const {
  if (ranks_.size() == 1) {
    std::cerr << message << '\n';
    return status;
  }
  // Most errors strike all ranks. If this one does, rank 0 ends the others before they repeat it.
  if (ranks_.rank() != 0) std::this_thread::sleep_for(std::chrono::seconds(2));
  ranks_.abort(message, status);
}

int Example::run(int argc, const char* const* argv, const std::function<Report()>& body) {
  const std::string prefix = std::filesystem::path(argv[0]).filename().string() + ": ";
  try {
    ranks_ = join_ranks();
    parser_->parse(argc, argv);
    choose_backend();
    check_arguments();
    Report report{{"backend", backend_}, {"precision", precision_}};
    report.update(body());
    ranks_.barrier();
    if (ranks_.rank() != 0) return 0;
    if (json_) {
      std::cout << report << '\n';
    } else {
      print_scalars(report);
    }
    return 0;
  } catch (const CLI::Success& help) {
    return ranks_.rank() == 0 ? parser_->exit(help) : 0;
  } catch (const CLI::ParseError& error) {
    return fail(prefix + error.what(), 2);
  } catch (const BadArgument& error) {
    return fail(prefix + error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail(prefix + "out of memory; try a smaller case", 1);
  } catch (const std::exception& error) {
    return fail(prefix + error.what(), 1);
  }
}

}  // namespace limen::example
