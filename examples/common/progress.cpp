#include "common/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>

namespace limen::example {

Progress::Progress(std::int64_t steps, std::int64_t cells)
    : steps_(std::max<std::int64_t>(steps, 1)),
      cells_(cells),
      terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && drawn_ != start_) std::fputc('\n', stderr);
}

void Progress::update(std::int64_t step, const std::string& note) {
  using namespace std::chrono_literals;
  const auto parts = [&](std::int64_t done, int whole) {
    return static_cast<int>(static_cast<double>(std::min(done, steps_)) * whole /
                            static_cast<double>(steps_));
  };
  const bool new_tenth = parts(step, 10) > parts(step_, 10);
  step_ = step;
  updated_ = Clock::now();
  if (!new_tenth && !(terminal_ && updated_ - drawn_ >= 100ms)) return;
  drawn_ = updated_;

  constexpr int width = 30;
  std::string bar(static_cast<std::size_t>(parts(step, width)), '#');
  bar.resize(width, '.');
  std::fprintf(stderr, "%s[%s] step %lld of %lld, %.0f MLUPS%s%s%s", terminal_ ? "\r" : "",
               bar.c_str(), static_cast<long long>(step), static_cast<long long>(steps_), mlups(),
               note.empty() ? "" : ", ", note.c_str(), terminal_ ? "\033[K" : "\n");
}

double Progress::mlups() const {
  const std::chrono::duration<double, std::micro> elapsed = updated_ - start_;
  if (elapsed.count() <= 0) return 0;
  return static_cast<double>(step_) * static_cast<double>(cells_) / elapsed.count();
}

}  // namespace limen::example
