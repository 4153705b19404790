#include "report.hpp"

#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limen/device/device.hpp>
#include <limen/device/threads.hpp>

#include "timing.hpp"

namespace limen::benchmark {
namespace {

void print(const char* key, std::string text) {
  std::ranges::replace(text, '\n', ' ');
  std::cout << std::quoted(key) << ": " << std::quoted(text) << ", ";
}

void print(const char* key, double value) {
  std::cout << std::quoted(key) << ": " << value << ", ";
}

void print(const Result& result) {
  print("unit", result.unit);
  print("ours", result.ours);
  print("peer", result.peer);
  print("against", result.against);
  print("share", result.share);
  print("bare", result.bare);
  print("count", result.count);
  for (const auto& [schedule, figure] : result.schedules) print(schedule.c_str(), figure);
  print("note", result.note);
  print("reason", result.reason);
}

}  // namespace

Report::Report(int argc, char** argv)
    : id_(argc > 1 ? argv[1] : ""), part_(argc > 2 ? argv[2] : "") {
  if (id_ == "survey") hurry();
}

void Report::row(const std::string& id, const std::string& name, const std::string& device,
                 Target target, const std::function<Result()>& measure) {
  if ((!id_.empty() && id != id_) || !name.contains(part_)) return;
  std::cout << std::setprecision(10) << '{';
  print("case", id);
  print("name", name);
  const double start = now();
  try {
    const Result result = measure();
    if (result.peer == 0 || !result.against.empty()) target.ratio = 0;
    print(result);
  } catch (const std::exception& error) {
    print("error", error.what());
    failed_ = true;
  }
  print("seconds", now() - start);
  print("target_ratio", target.ratio);
  print("target_figure", target.figure);
  print("target_share", target.share);
  std::cout << "\"device\": " << std::quoted(device) << "}\n" << std::flush;
}

Result time_against(const char* yardstick, const std::vector<double>& seconds) {
  return {.ours = seconds[0] * 1e6, .peer = seconds[1] * 1e6, .against = yardstick};
}

template <>
std::string device_name<Cpu>() {
  return "CPU, " + std::to_string(thread_count()) + " threads";
}

template <>
std::string device_name<Gpu>() {
  return gpu_count() == 0 ? "no GPU" : gpu_properties().name;
}

}  // namespace limen::benchmark
