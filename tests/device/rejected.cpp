// Misuse that must not compile. CMakeLists.txt selects one snippet and checks the message.
#include <limen/device/blas.hpp>
#include <limen/device/native_types.hpp>
#include <limen/device/stream.hpp>

#if defined(POINTER_TO_STRUCT)
struct Point {};
using Mapped = limen::NativeType<const Point* const*>;
#elif defined(COMPLEX_LONG_DOUBLE)
const auto cast = limen::native_cast(std::complex<long double>{});
#elif defined(INTEGER_BLAS)
constexpr auto type = limen::blas::data_type<int>;
#elif defined(ZERO_AS_STREAM)
const limen::StreamView<limen::Gpu> stream = 0;
#endif
