#include <gmock/gmock.h>

#include "io/folder_test.hpp"
#include "io/samples.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

class EncodeImage : public FolderTest {
 protected:
  static std::string encode(const char* name, const Image& image) {
    const std::vector<std::uint8_t> file = encode_image(name, image.view());
    return {file.begin(), file.end()};
  }

  /// `read_image` is a fair judge, having been tested on files written by hand.
  static Image round_trip(const char* name, const Image& image) {
    write_image(name, image.view());
    return read_image(name);
  }

  static void expect_refused(const char* name, Size size, PixelFormat format, const char* cause) {
    EXPECT_THAT([&] { check_writable(name, size, format); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }
};

TEST_F(EncodeImage, NetpbmBytes) {
  EXPECT_EQ(encode("a.pgm", image_of({2, 1}, {1, 8}, {1, 2})), "P5\n2 1\n255\n\x01\x02");
  EXPECT_EQ(encode("a.pgm", image_of({1, 1}, {1, 16}, {0x0102})), "P5\n1 1\n65535\n\x01\x02");
  EXPECT_EQ(encode("a.ppm", image_of({1, 1}, {3, 8}, {1, 2, 3})), "P6\n1 1\n255\n\x01\x02\x03");
  EXPECT_EQ(encode("a.ppm", image_of({1, 1}, {1, 8}, {7})), "P6\n1 1\n255\n\x07\x07\x07");
}

TEST_F(EncodeImage, TheExtensionPicksTheFormatInEitherCase) {
  const Image image = image_of({1, 1}, {}, {0});
  EXPECT_THAT(encode("a.PNG", image), StartsWith("\x89PNG"));
  EXPECT_THAT(encode("a.png.JPEG", image), StartsWith("\xFF\xD8"));
  EXPECT_THAT(encode("a.Tiff", image), StartsWith("II*"));
}

TEST_F(EncodeImage, PngAndTiffLoseNothing) {
  for (const char* name : {"a.png", "a.tif"}) {
    for (const int bits : {8, 16}) {
      for (const int channels : {1, 2, 3, 4}) {
        const Image image = image_of({7, 5}, {channels, bits}, {0, 65535, 1, 258, 40000, 77, 32768});
        const Image copy = round_trip(name, image);
        EXPECT_EQ(copy.size(), image.size());
        EXPECT_EQ(copy.format(), image.format());
        EXPECT_EQ(samples_of(copy), samples_of(image)) << name << ", " << channels << " channels of " << bits;
      }
    }
  }
}

TEST_F(EncodeImage, ExrAndTiffKeepEveryFloat) {
  constexpr Size kSize{7, 40};
  for (const char* name : {"a.exr", "é è.TIF"}) {
    for (int channels = 1; channels <= 4; ++channels) {
      std::vector<float> samples(kSize.area() * channels);
      for (std::size_t at = 0; at < samples.size(); ++at) samples[at] = 0.1F * static_cast<float>(at) - 3;
      samples[1] = 1e30F;
      write_image(name, {samples.data(), kSize, {channels, 32}});
      const Image copy = read_image(name);
      EXPECT_EQ(copy.size(), kSize);
      EXPECT_EQ(floats_of(copy), samples) << name << ", " << channels << " channels";
    }
  }
}

TEST_F(EncodeImage, JpegKeepsColoursClosely) {
  const Image image = image_of({9, 9}, {3, 8}, {200, 100, 50});
  EXPECT_THAT(samples_of(round_trip("a.jpg", image)), Pointwise(DoubleNear(2), samples_of(image)));
}

TEST_F(EncodeImage, RefusesWhatTheFormatWouldLose) {
  expect_refused("a.jpg", {8, 8}, {3, 16}, "JPEG cannot hold 16 bits");
  expect_refused("a.jpg", {8, 8}, {2, 8}, "JPEG cannot hold transparency");
  expect_refused("a.ppm", {8, 8}, {4, 8}, "PPM cannot hold transparency");
  expect_refused("a.pgm", {8, 8}, {2, 8}, "PGM cannot hold transparency");
  expect_refused("a.pgm", {8, 8}, {3, 8}, "PGM cannot hold colour");
  expect_refused("a.jpg", {8, 65501}, {1, 8}, "JPEG cannot hold a side over 65500");
  expect_refused("a.tif", {65536, 65536}, {1, 8}, "TIFF cannot hold more than 3.9 GiB");
  for (const char* name : {"a.png", "a.jpg", "a.pgm", "a.ppm"}) {
    expect_refused(name, {8, 8}, {3, 32}, "cannot hold floating-point samples; use .exr");
  }
  expect_refused("a.exr", {8, 8}, {3, 16}, "cannot hold 16-bit integers, only linear floats; use .png");
  expect_refused("a.webp", {8, 8}, {1, 8}, "extension");
  expect_refused("png", {8, 8}, {1, 8}, "extension");
  EXPECT_THROW(write_image("a.jpg", image_of({1, 1}, {1, 16}, {0}).view()), InvalidArgument);
  EXPECT_TRUE(files().empty());
}

TEST_F(EncodeImage, RefusesWhatMemoryCannotHold) {
  const auto check = [] { check_writable("a.png", {1'000'000, 1'000'000}, {4, 16}); };
  EXPECT_THAT(check, ThrowsMessage<OutOfMemory>(HasSubstr("needs 14.6 TiB")));
}

TEST_F(EncodeImage, TheLongestSidesWork) {
  EXPECT_EQ(round_trip("a.jpg", image_of({65500, 1}, {}, {0})).size(), (Size{65500, 1}));
  EXPECT_EQ(round_trip("a.png", image_of({1, 1'000'000}, {}, {0})).size(), (Size{1, 1'000'000}));
}

}  // namespace
}  // namespace julesz::testing
