// The rows of the benchmarks' table, which the programs print as JSON lines for run.py.
#pragma once

#include <functional>
#include <limen/device/backend.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace limen::benchmark {

/// What a row has to reach; 0 asks nothing.
struct Target {
  double ratio = 0;   ///< How many times as fast as the peer, if the row has one.
  double figure = 0;  ///< In the row's unit.
  double share = 0;   ///< Of the bandwidth of a copy.
};

/// Figures that a row does not have are 0.
struct Result {
  std::string unit = "us";  ///< Or "MLUPS", the one unit where more is better, or "bytes".
  double ours = 0;
  double peer = 0;
  std::string against{};  ///< What `peer` stands for, if not the peers' code.
  double share = 0;  ///< The bytes that single steps must move, over what a copy moves meanwhile.
  double bare = 0;   ///< Our speed over that of the peer's sweep without boundaries.
  double count = 0;  ///< Of list entries.
  std::vector<std::pair<std::string, double>> schedules{};
  std::string note{};
  std::string reason{};  ///< For a plan; too long for the table.
};

/// Runs the rows that the command line asks for: `PROGRAM [CASE [PART-OF-NAME]]`.
class Report {
 public:
  Report(int argc, char** argv);

  /// An exception from `measure` becomes the row's error.
  void row(const std::string& id, const std::string& name, const std::string& device, Target target,
           const std::function<Result()>& measure);
  [[nodiscard]] int exit_status() const { return failed_ ? 1 : 0; }

 private:
  std::string id_;
  std::string part_;
  bool failed_ = false;
};

/// In microseconds, from the seconds of our work and of what it is measured against.
Result time_against(const char* yardstick, const std::vector<double>& seconds);

/// Each program defines this, and main.cpp calls it.
void add_rows(Report& report);

/// Starts the name of a row of the survey.
template <class Backend>
inline const std::string on = std::is_same_v<Backend, Gpu> ? "GPU, " : "CPU, ";

/// The card's name, or the number of CPU threads.
template <class Backend>
std::string device_name();
template <>
std::string device_name<Cpu>();
template <>
std::string device_name<Gpu>();

}  // namespace limen::benchmark
