#include "julesz/image.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "julesz/errors.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

// Keeps every product of sizes far inside 64 bits.
constexpr std::int64_t kMaxPixels = std::int64_t{1} << 48;

void validate_shape(Size size, PixelFormat format, const char* role) {
  if (size.width < 1 || size.height < 1 || size.area() > kMaxPixels) {
    throw InvalidArgument(fmt::format("the {} cannot be {}x{} pixels", role, size.width, size.height));
  }
  if (format.channels < 1 || format.channels > 4 || (format.bits != 8 && format.bits != 16 && format.bits != 32)) {
    throw InvalidArgument(fmt::format("the {} has {} channels of {} bits; it must have 1 to 4, of 8, 16 or 32 bits",
                                      role, format.channels, format.bits));
  }
}

}  // namespace

void validate(const ImageView& image, const char* role) {
  validate_shape(image.size, image.format, role);
  if (image.pixels == nullptr) throw InvalidArgument(fmt::format("the {} has no pixels", role));
}

void require_integer_samples(PixelFormat format, const char* role) {
  if (format.bits != 32) return;
  throw InvalidArgument(fmt::format("the {} has floating-point samples; it must have integers of 8 or 16 bits", role));
}

Image::Image(Size size, PixelFormat format) : size_(size), format_(format), pixels_(nullptr, std::free) {
  validate_shape(size, format, "image");
  const std::int64_t bytes = size.area() * format.bytes_per_pixel();
  pixels_.reset(static_cast<std::byte*>(allocate_host(bytes)));
  if (!pixels_) {
    throw OutOfMemory(
        fmt::format("not enough memory: a {}x{} image needs {}", size.width, size.height, describe_bytes(bytes)));
  }
}

}  // namespace julesz
