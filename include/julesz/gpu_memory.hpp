// Arrays that stay on a context's GPU. These arguments may point to its memory, and are then used where they are:
//
// - the texture of `synthesize`, and the labels of `label_components`;
// - the rows of a `MatrixRows`;
// - the unary costs and the weights of a `GridModel`, in `solve` and `energy_of`.
//
// One that is not aligned to 16 bytes is copied on the GPU. Every other argument must be in the host's memory.
// Work that fills an array must be done, or be ordered before `stream_of`. Outputs are complete when a call returns.
// After a call that threw, `wait_for` the context before freeing an array.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "julesz/context.hpp"

namespace julesz {

/// The `cudaStream_t` that does all of the context's work; null on the CPU.
void* stream_of(Context& context);

/// Returns when the context's device has done its work.
void wait_for(Context& context);

/// The calling thread's GPU, which opening a context and starting a job both change. Empty if there is none.
std::optional<int> current_gpu();
void set_current_gpu(int index);

/// Undefined bytes on the context's device. They may outlive the context. Throws OutOfMemory.
std::shared_ptr<void> allocate_on_device(Context& context, std::int64_t bytes);

/// Copies to or from the context's device, and waits.
void copy_bytes(Context& context, void* to, const void* from, std::int64_t bytes);

struct NumberType {
  /// The values are DLPack's codes.
  enum class Kind : std::uint8_t { kSigned = 0, kUnsigned = 1, kFloat = 2, kBrainFloat = 4, kBool = 6 };

  Kind kind = Kind::kFloat;
  int bits = 32;
};

/// Borrowed values on the context's device, with up to three axes.
struct StridedArray {
  const void* values = nullptr;
  NumberType type;
  std::span<const std::int64_t> shape;
  std::span<const std::int64_t> strides;  ///< In values; they may be 0 or negative.
};

/// Writes `scale` times each value to `out`, on the device, with no gaps and the last index changing fastest.
/// `type` is that of std::uint8_t, std::int32_t, float or double. Floats are rounded; it returns false if a value would
/// change in any other way, and `out` is then undefined. Throws InvalidArgument.
bool convert_array(Context& context, const StridedArray& array, NumberType type, void* out, double scale = 1);

}  // namespace julesz
