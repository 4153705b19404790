// Describes an array to the copy engine.
#include <limen/device/box_copy.hpp>

#include "vendor.hpp"

#if defined(CUDART_VERSION) && CUDART_VERSION >= 12050
#include <cudaTypedefs.h>

namespace limen {

bool describe_boxes(const BoxedArray& array, BoxSource& source) {
  // Asked of the runtime, so that programs need not link the driver.
  static const auto encode = [] {
    void* function = nullptr;
    vendor::succeeded({cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                                        cudaEnableDefault, nullptr)});
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
  }();
  static_assert(sizeof(BoxSource) == sizeof(CUtensorMap) &&
                alignof(BoxSource) >= alignof(CUtensorMap));
  const CUtensorMapDataType type = array.element_bytes == 2   ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                   : array.element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                                              : CU_TENSOR_MAP_DATA_TYPE_UINT64;
  const Array<std::uint32_t, 4> steps{{1, 1, 1, 1}};
  // Around a short row, a wide fetch would bring mostly padding.
  const bool short_rows = array.size[0] * static_cast<unsigned>(array.element_bytes) < 1024;
  return encode != nullptr &&
         encode(
             reinterpret_cast<CUtensorMap*>(&source), type, 4, array.data, array.size.begin(),
             array.byte_strides.begin(), array.box.begin(), steps.begin(),
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
             short_rows ? CU_TENSOR_MAP_L2_PROMOTION_L2_128B : CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

}  // namespace limen
#else
bool limen::describe_boxes(const BoxedArray& /*array*/, BoxSource& /*source*/) { return false; }
#endif
