// Compiles only if `using namespace limen` leaves calls of the C functions unambiguous, also in
// the code that nvcc appends to a file.
#include <type_traits>

#include <limen/execute/math.hpp>

using namespace limen;

static_assert(std::is_same_v<decltype(sqrt(2.0) + fma(1.0, 2.0, 3.0) + pow(2.0, 3.0)), double>);
static_assert(std::is_same_v<decltype(abs(-1)), int>);
static_assert(std::is_same_v<decltype(limen::sqrt(2.0F) + limen::abs(2.0F)), float>);
