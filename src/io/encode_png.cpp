#include "io/encode_png.hpp"

#include <png.h>
#include <zlib.h>

#include <bit>
#include <csetjmp>

namespace julesz {
namespace {

struct PngWriter {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);

  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

void append_to_vector(png_structp png, png_bytep data, std::size_t size) {
  auto& bytes = *static_cast<std::vector<std::uint8_t>*>(png_get_io_ptr(png));
  bytes.insert(bytes.end(), data, data + size);
}

}  // namespace

bool encode_png(const ImageView& image, std::vector<std::uint8_t>& bytes) {
  PngWriter writer;
  const auto& [png, info] = writer;
  if (info == nullptr) return false;
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  png_set_write_fn(png, &bytes, append_to_vector, [](png_structp) {});
  // Textures hardly compress: any other strategy than run lengths on differences takes twice as long to save a tenth.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_level(png, Z_BEST_SPEED);
  png_set_compression_strategy(png, Z_RLE);
  const int channels = image.format.channels;
  const int colours = channels == 1 ? PNG_COLOR_TYPE_GRAY : channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
  png_set_IHDR(png, info, image.size.width, image.size.height, image.format.bits, colours, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_bgr(png);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const std::int64_t row_bytes = std::int64_t{image.size.width} * image.format.bytes_per_pixel();
  for (int y = 0; y < image.size.height; ++y)
    png_write_row(png, static_cast<png_const_bytep>(image.pixels) + y * row_bytes);
  png_write_end(png, info);
  return true;
}

}  // namespace julesz
