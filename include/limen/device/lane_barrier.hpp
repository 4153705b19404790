// A barrier for the lanes of one warp. For .cu files.
#pragma once

#include <limen/device/launch.hpp>

namespace limen {

/// Every lane must reach it. AMD's lanes move in lockstep, and need none.
__device__ __forceinline__ void lane_barrier() {
#ifndef __HIP__
  __syncwarp();
#endif
}

}  // namespace limen
