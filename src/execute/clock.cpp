// Gives a launch its step, in a form that each replay of a graph brings up to date.
#include <limen/execute/clock.hpp>

#include <limen/device/graph.hpp>

namespace limen::detail {

Clock clock_of(const BlockState& block, bool on_gpu, int ahead) {
  return {block.step + ahead,
          on_gpu ? Graph::since_capture([&block] { return block.step; }) : nullptr};
}

}  // namespace limen::detail
