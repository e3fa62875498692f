#include <png.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "io/codecs.hpp"

namespace julesz {
namespace {

struct PngError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// libpng's state for one file.
class PngCodec {
 public:
  explicit PngCodec(bool writing)
      : png((writing ? png_create_write_struct : png_create_read_struct)(PNG_LIBPNG_VER_STRING, this, fail, ignore)),
        info(png_create_info_struct(png)),
        writing_(writing) {
    if (info == nullptr) throw std::bad_alloc();
  }

  ~PngCodec() { writing_ ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr); }
  PngCodec(const PngCodec&) = delete;
  PngCodec& operator=(const PngCodec&) = delete;

  /// Throws PngError. libpng fails by jumping out of `calls`, so they may own nothing that has a destructor.
  [[gnu::noinline]] void run(const auto& calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw PngError(message_);
    calls();
  }

  void use_native_byte_order() const {
    if (std::endian::native == std::endian::little) png_set_swap(png);
  }

  png_structp png;
  png_infop info;

 private:
  static void fail(png_structp png, const char* message) {
    static_cast<PngCodec*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }
  static void ignore(png_structp /*png*/, const char* /*warning*/) {}

  bool writing_;
  std::string message_;
};

std::vector<png_bytep> png_rows(const ImageView& image) {
  auto* const first = static_cast<png_bytep>(const_cast<void*>(image.pixels));
  std::vector<png_bytep> rows(image.size.height);
  for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = first + y * image.size.width * image.format.bytes_per_pixel();
  return rows;
}

}  // namespace

StoredImage read_png(const std::filesystem::path& path) try {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) refuse_image(path, std::strerror(errno));
  PngCodec codec(/*writing=*/false);
  png_struct* const png = codec.png;
  png_info* const info = codec.info;
  codec.run([&] {
    png_init_io(png, file.get());
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // `checked_size` has the better message.
    png_read_info(png, info);
  });
  const Size size = checked_size(path, png_get_image_width(png, info), png_get_image_height(png, info));
  codec.run([&] {
    png_set_expand(png);  // Palettes, samples of few bits and transparent keys.
    codec.use_native_byte_order();
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  Image image(size, {.channels = png_get_channels(png, info), .bits = png_get_bit_depth(png, info)});
  std::vector<png_bytep> rows = png_rows(image.view());
  codec.run([&] {
    png_read_image(png, rows.data());
    png_read_end(png, info);
  });
  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, info, &exif_bytes, &exif);
  return {std::move(image), exif_orientation({reinterpret_cast<const char*>(exif), exif_bytes})};
} catch (const PngError& error) {
  refuse_damaged(path, "PNG", error.what());
}

void encode_png(const ImageView& image, std::vector<std::uint8_t>& file) {
  constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGB_ALPHA};
  const auto append = [](png_structp png, png_bytep bytes, std::size_t count) {
    auto& target = *static_cast<std::vector<std::uint8_t>*>(png_get_io_ptr(png));
    target.insert(target.end(), bytes, bytes + count);
  };
  std::vector<png_bytep> rows = png_rows(image);
  PngCodec codec(/*writing=*/true);
  codec.run([&, png = codec.png, info = codec.info] {
    png_set_write_fn(png, &file, append, [](png_structp) {});
    png_set_IHDR(png, info, image.size.width, image.size.height, image.format.bits,
                 kColourTypes[image.format.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // Run lengths on differences. Textures hardly compress, so a search for matches takes twice as long to save a
    // tenth.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    codec.use_native_byte_order();
    png_write_image(png, rows.data());
    png_write_end(png, nullptr);
  });
}

}  // namespace julesz
