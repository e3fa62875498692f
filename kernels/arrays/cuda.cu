#include "kernels/arrays/rule.hpp"
#include "kernels/common/launch.cuh"

namespace julesz {
namespace {

__global__ void convert_kernel(const ConvertArray convert) {
  if (thread_item() < convert.count() && !convert_value(convert, thread_item())) *convert.misfits = 1;
}

}  // namespace

void ConvertArray::run(Stream stream) const { launch(stream, convert_kernel, shape_for_items(count()), *this); }

}  // namespace julesz
