#include "common/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <format>
#include <iostream>

namespace limen::example {

Progress::Progress(std::int64_t first, std::int64_t last, std::int64_t cells, bool shown)
    : first_(first),
      steps_(std::max<std::int64_t>(last, 1)),
      cells_(cells),
      shown_(shown),
      terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && drawn_ != start_) std::cerr << '\n';
}

void Progress::update(std::int64_t step, const std::string& note) {
  using namespace std::chrono_literals;
  const int tenths = parts_done(10);
  step_ = step;
  note_ = note;
  updated_ = Clock::now();
  if (parts_done(10) > tenths || (terminal_ && updated_ - drawn_ >= 100ms)) draw();
}

void Progress::finish() {
  if (step_ == first_ || step_ >= steps_) return;
  steps_ = step_;
  draw();
}

int Progress::parts_done(int whole) const {
  return static_cast<int>(static_cast<double>(std::min(step_, steps_)) * whole /
                          static_cast<double>(steps_));
}

void Progress::draw() {
  if (!shown_) return;
  drawn_ = updated_;
  constexpr int width = 30;
  const std::string bar(static_cast<std::size_t>(parts_done(width)), '#');
  std::string line =
      std::format("[{:.<{}}] step {} of {}, {:.0f} MLUPS", bar, width, step_, steps_, mlups());
  if (!note_.empty()) line += ", " + note_;
  std::cerr << (terminal_ ? '\r' + line + "\033[K" : line + '\n');
}

double Progress::mlups() const {
  const std::chrono::duration<double, std::micro> elapsed = updated_ - start_;
  if (elapsed.count() <= 0) return 0;
  return static_cast<double>(step_ - first_) * static_cast<double>(cells_) / elapsed.count();
}

}  // namespace limen::example
