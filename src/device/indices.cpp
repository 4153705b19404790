#include <limen/device/error.hpp>
#include <limen/device/indices.hpp>

namespace limen::detail {

std::int64_t count_indices(const std::int64_t* begin, const std::int64_t* end, std::size_t axes) {
  std::int64_t count = 1;
  bool overflow = false;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (end[axis] <= begin[axis]) {
      return 0;
    }
    std::int64_t size = 0;
    overflow = overflow || __builtin_sub_overflow(end[axis], begin[axis], &size) ||
               __builtin_mul_overflow(count, size, &count);
  }
  if (overflow) {
    throw Error("a loop cannot cover 2^63 indices or more");
  }
  return count;
}

}  // namespace limen::detail
