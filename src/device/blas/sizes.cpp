#include "sizes.hpp"

#include <algorithm>
#include <climits>
#include <string>

namespace limen::blas::detail {
namespace {

using std::to_string;

[[noreturn]] void refuse(const char* call, const std::string& reason) {
  throw BlasError(Status::invalid_value, call + (": " + reason));
}

int narrowed(const char* call, const char* what, std::int64_t value, std::int64_t least) {
  if (value < least || value > INT_MAX) {
    refuse(call, what + (" is " + to_string(value)) + ", outside " + to_string(least) + " to " +
                     to_string(INT_MAX));
  }
  return static_cast<int>(value);
}

/// Of a matrix after its operation.
struct Shape {
  int rows;
  int columns;
  int leading;

  [[nodiscard]] std::string text() const { return to_string(rows) + "x" + to_string(columns); }
};

template <class Void>
Shape shape_of(const Matrix<Void>& matrix) {
  const int rows = narrowed("gemm", "a row count", matrix.rows, 0);
  const int columns = narrowed("gemm", "a column count", matrix.columns, 0);
  // BLAS wants at least 1 even for a matrix without rows.
  const int leading = std::max(1, narrowed("gemm", "a leading dimension", matrix.leading, rows));
  return matrix.operation == Operation::n ? Shape{rows, columns, leading}
                                          : Shape{columns, rows, leading};
}

template <class Call>
VectorSizes vector_sizes(const char* name, const Call& call) {
  if (call.x.size != call.y.size) {
    refuse(name, "x has " + to_string(call.x.size) + " elements and y " + to_string(call.y.size));
  }
  return {narrowed(name, "the size", call.x.size, 0),
          narrowed(name, "the stride of x", call.x.stride, 1),
          narrowed(name, "the stride of y", call.y.stride, 1)};
}

}  // namespace

GemmSizes checked_sizes(const Gemm& call) {
  const Shape a = shape_of(call.a);
  const Shape b = shape_of(call.b);
  const Shape c = shape_of(call.c);
  if (call.c.operation != Operation::n) {
    refuse("gemm", "c cannot be transposed");
  }
  if (a.columns != b.rows || a.rows != c.rows || b.columns != c.columns) {
    refuse("gemm", a.text() + " times " + b.text() + " does not give " + c.text());
  }
  return {c.rows, c.columns, a.columns, a.leading, b.leading, c.leading};
}

VectorSizes checked_sizes(const Dot& call) { return vector_sizes("dot", call); }

VectorSizes checked_sizes(const Axpy& call) { return vector_sizes("axpy", call); }

}  // namespace limen::blas::detail
