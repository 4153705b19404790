// Checks a call's sizes and narrows them to the 32 bits that every BLAS takes.
#pragma once

#include <limen/device/blas.hpp>

namespace limen::blas::detail {

/// op(a) is m × k and op(b) is k × n.
struct GemmSizes {
  int m;
  int n;
  int k;
  int a_leading;
  int b_leading;
  int c_leading;
};

struct VectorSizes {
  int size;
  int x_stride;
  int y_stride;
};

GemmSizes checked_sizes(const Gemm& call);
VectorSizes checked_sizes(const Dot& call);
VectorSizes checked_sizes(const Axpy& call);

}  // namespace limen::blas::detail
