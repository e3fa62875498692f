#include "julesz/gpu_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "julesz/errors.hpp"
#include "kernels/arrays/operations.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {
namespace {

Stored stored_as(NumberType type) {
  using enum Stored;
  using Kind = NumberType::Kind;
  const auto bits = static_cast<unsigned>(type.bits);
  if (std::has_single_bit(bits) && bits >= 8 && bits <= 64) {
    const int width = std::countr_zero(bits / 8);
    if (type.kind == Kind::kSigned) return std::array{kInt8, kInt16, kInt32, kInt64}[width];
    if (type.kind == Kind::kUnsigned) return std::array{kUint8, kUint16, kUint32, kUint64}[width];
    if (type.kind == Kind::kFloat && bits > 8) return std::array{kHalf, kFloat, kDouble}[width - 1];
    if (type.kind == Kind::kBrainFloat && bits == 16) return kBrainFloat;
    if (type.kind == Kind::kBool && bits == 8) return kUint8;
  }
  throw InvalidArgument(fmt::format("no number has kind {} and {} bits", std::to_underlying(type.kind), type.bits));
}

Scheduler& activated(Context& context) {
  context.scheduler().activate();
  return context.scheduler();
}

}  // namespace

void* stream_of(Context& context) { return context.scheduler().stream().value_or(Stream{}).handle; }

void wait_for(Context& context) { activated(context).mark()->wait(); }

std::shared_ptr<void> allocate_on_device(Context& context, std::int64_t bytes) {
  if (bytes < 0) throw InvalidArgument(fmt::format("an array cannot have {} bytes", bytes));
  return activated(context).allocate_lasting(bytes);
}

void copy_bytes(Context& context, void* to, const void* from, std::int64_t bytes) {
  if (bytes < 0) throw InvalidArgument(fmt::format("an array cannot have {} bytes", bytes));
  activated(context).copy(to, from, bytes);
}

bool convert_array(Context& context, const StridedArray& array, NumberType type, void* out, double scale) {
  if (array.shape.size() > ConvertArray::kAxes || array.strides.size() != array.shape.size() ||
      std::ranges::any_of(array.shape, [](std::int64_t side) { return side < 0; })) {
    throw InvalidArgument(
        fmt::format("an array has up to {} axes, each with a size and a stride", ConvertArray::kAxes));
  }
  ConvertArray convert{array.values, stored_as(array.type), {1, 1, 1}, {}, scale, out, stored_as(type)};
  if (!std::ranges::contains(std::array{Stored::kUint8, Stored::kInt32, Stored::kFloat, Stored::kDouble},
                             convert.to_type)) {
    throw InvalidArgument("an array converts only to uint8, int32, float32 or float64");
  }
  std::ranges::copy(array.shape, convert.shape);
  std::ranges::copy(array.strides, convert.strides);
  if (convert.count() == 0) return true;

  Scheduler& scheduler = activated(context);
  const auto misfits = scheduler.allocate_zeroed<std::int32_t>(1);
  convert.misfits = misfits.data();
  scheduler.enqueue(convert);
  return scheduler.download(misfits)[0] == 0;
}

}  // namespace julesz
