#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>

#include "io/folder_test.hpp"
#include "io/handwritten_files.hpp"
#include "io/samples.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class ReadImage : public FolderTest {
 protected:
  /// The extension is wrong for every format, and must not matter.
  static Image read(const std::string& file) {
    put("picture.BMP", file);
    return read_image("picture.BMP");
  }

  static void expect_read(const std::string& file, PixelFormat format, const Samples& samples) {
    const Image image = read(file);
    EXPECT_EQ(image.format(), format) << "expecting " << ::testing::PrintToString(samples);
    EXPECT_EQ(samples_of(image), samples);
  }

  static void expect_floats(const std::string& file, int channels, const std::vector<float>& samples) {
    const Image image = read(file);
    EXPECT_EQ(image.format(), (PixelFormat{channels, 32}));
    EXPECT_EQ(floats_of(image), samples);
  }

  static void expect_path_refused(const char* path, const char* cause) {
    EXPECT_THAT([&] { read_image(path); }, ThrowsMessage<InvalidArgument>(AllOf(HasSubstr(path), HasSubstr(cause))));
  }

  static void expect_refused(const std::string& file, const char* cause) {
    put("picture", file);
    expect_path_refused("picture", cause);
  }
};

TEST_F(ReadImage, PngKeepsChannelsAndBits) {
  expect_read(png(2, 8, kGrey, {1, 2}), {1, 8}, {1, 2});
  expect_read(png(2, 8, kGreyAlpha, {1, 2, 3, 4}), {2, 8}, {1, 2, 3, 4});
  expect_read(png(1, 8, kRgb, {1, 2, 3}), {3, 8}, {1, 2, 3});
  expect_read(png(1, 8, kRgba, {1, 2, 3, 4}), {4, 8}, {1, 2, 3, 4});
  expect_read(png(1, 16, kGrey, {1, 2}), {1, 16}, {0x0102});
  expect_read(png(1, 16, kGreyAlpha, {1, 2, 0, 255}), {2, 16}, {0x0102, 0x00FF});
  expect_read(png(1, 16, kRgb, {1, 2, 3, 4, 5, 6}), {3, 16}, {0x0102, 0x0304, 0x0506});
  expect_read(png(1, 16, kRgba, {1, 2, 3, 4, 5, 6, 7, 8}), {4, 16}, {0x0102, 0x0304, 0x0506, 0x0708});
}

TEST_F(ReadImage, PngOfFewBitsFillsTheRange) {
  expect_read(png(2, 1, kGrey, {0b0100'0000}), {1, 8}, {0, 255});
  expect_read(png(4, 2, kGrey, {0b00'01'10'11}), {1, 8}, {0, 85, 170, 255});
  expect_read(png(2, 4, kGrey, {0x1F}), {1, 8}, {17, 255});
}

TEST_F(ReadImage, PngPalettesAndColourKeys) {
  const std::string palette = png_chunk("PLTE", bytes({1, 2, 3, 4, 5, 6}));
  expect_read(png(2, 4, kPalette, {0x10}, palette), {3, 8}, {4, 5, 6, 1, 2, 3});
  expect_read(png(2, 8, kPalette, {1, 0}, palette + png_chunk("tRNS", "\x09")), {4, 8}, {4, 5, 6, 255, 1, 2, 3, 9});
  expect_read(png(1, 8, kRgb, {1, 2, 3}, png_chunk("tRNS", bytes({0, 1, 0, 2, 0, 3}))), {4, 8}, {1, 2, 3, 0});
  expect_read(png(2, 8, kGrey, {1, 2}, png_chunk("tRNS", bytes({0, 1}))), {2, 8}, {1, 0, 2, 255});
}

TEST_F(ReadImage, OpaqueAlphaIsDropped) {
  expect_read(png(1, 8, kRgba, {1, 2, 3, 255}), {3, 8}, {1, 2, 3});
  expect_read(png(1, 16, kGreyAlpha, {1, 2, 255, 255}), {1, 16}, {0x0102});
  expect_read(tiff({{kSamples, 4}, {kPhotometric, 2}, {kExtraSamples, 2}}, {1, 2, 3, 255}), {3, 8}, {1, 2, 3});
}

TEST_F(ReadImage, Jpeg) {
  const Image image = read(jpeg());
  EXPECT_EQ(image.size(), (Size{16, 8}));
  EXPECT_EQ(image.format(), (PixelFormat{1, 8}));
  EXPECT_EQ(samples_of(image).front(), 136);
  EXPECT_EQ(samples_of(image).back(), 144);
  EXPECT_EQ(samples_of(read(jpeg() + "a phone's video \xFF\xDA follows")), samples_of(image));
}

TEST_F(ReadImage, CmykJpegNeedsAdobesMarker) {
  // Adobe stores the light that each ink leaves, and 136 * 136 / 255 is 72.5.
  const std::string adobe = jpeg_segment(0xEE, "Adobe" + bytes({0, 100, 0, 0, 0, 0, 0}));
  EXPECT_THAT(samples_of(read(cmyk_jpeg(adobe))),
              AllOf(::testing::SizeIs(3), ::testing::Each(::testing::AnyOf(72, 73))));
  expect_refused(cmyk_jpeg(), "without Adobe's marker");
}

TEST_F(ReadImage, AllEightOrientations) {
  const Samples upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                             {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Image image = read(tiff({{kWidth, 3}, {kHeight, 2}, {kOrientation, orientation}}, upright[0]));
    EXPECT_EQ(image.size().width, orientation <= 4 ? 3 : 2);
    EXPECT_EQ(samples_of(image), upright[orientation - 1]) << orientation;
  }
}

TEST_F(ReadImage, OrientationTurnsPicturesUpright) {
  const std::string turn_clockwise = tiff_directory({{kOrientation, 6}});
  const Image image = read(
      jpeg(jpeg_segment(0xE1, "XMP may come first") + jpeg_segment(0xE1, "Exif" + bytes({0, 0}) + turn_clockwise)));
  EXPECT_EQ(image.size(), (Size{8, 16}));
  EXPECT_EQ(samples_of(image).front(), 136);
  EXPECT_EQ(read(png(2, 8, kGrey, {1, 2}, png_chunk("eXIf", turn_clockwise))).size(), (Size{1, 2}));
  expect_read(tiff({{kWidth, 2}, {kBits, 1}, {kOrientation, 3}}, {0b0100'0000}), {1, 8}, {255, 0});
  const std::string mirror = "II" + little_endian({42, 8, 0, 1, kOrientation, 3, 1, 0, 2, 0}, 2);
  expect_read(png(2, 8, kGreyAlpha, {1, 2, 3, 4}, png_chunk("eXIf", mirror)), {2, 8}, {3, 4, 1, 2});
  expect_read(png(2, 8, kGrey, {1, 2}, png_chunk("eXIf", mirror.substr(0, 19))), {1, 8}, {1, 2});
}

TEST_F(ReadImage, Tiff) {
  expect_read(tiff({{kWidth, 2}}, {1, 2}), {1, 8}, {1, 2});
  expect_read(tiff({{kPhotometric, 0}}, {1}), {1, 8}, {254});
  expect_read(tiff({{kBits, 16}}, {1, 2}), {1, 16}, {0x0102});
  expect_read(tiff({{kSamples, 3}, {kPhotometric, 2}}, {1, 2, 3}), {3, 8}, {1, 2, 3});
  expect_read(tiff({{kSamples, 4}, {kPhotometric, 5}}, {255, 0, 0, 0}), {3, 8}, {0, 255, 255});
  expect_read(tiff({{kSamples, 4}, {kPhotometric, 2}, {kBits, 16}, {kExtraSamples, 2}}, {1, 2, 3, 4, 5, 6, 7, 8}),
              {4, 16}, {0x0102, 0x0304, 0x0506, 0x0708});
}

TEST_F(ReadImage, TiffAlphaComesOutStraight) {
  expect_read(tiff({{kSamples, 2}, {kExtraSamples, 2}}, {1, 2}), {2, 8}, {1, 2});
  expect_read(tiff({{kSamples, 4}, {kPhotometric, 2}, {kExtraSamples, 2}}, {1, 2, 3, 4}), {4, 8}, {1, 2, 3, 4});
  expect_read(tiff({{kWidth, 2}, {kSamples, 2}, {kExtraSamples, 1}}, {20, 51, 0, 0}), {2, 8}, {100, 51, 0, 0});
  expect_read(tiff({{kSamples, 5}, {kPhotometric, 5}, {kExtraSamples, 2}}, {255, 0, 155, 204, 9}), {4, 8},
              {0, 51, 20, 9});
}

TEST_F(ReadImage, TiffLayouts) {
  expect_read(tiff({{kBits, 16}, {kPhotometric, 0}}, {1, 2}), {1, 16}, {0xFEFD});
  expect_read(tiff({{kWidth, 2}, {kBits, 4}}, {0x1F}), {1, 8}, {17, 255});
  expect_read(planar_tiff(1000, 2000), {2, 16}, {1000, 2000});
  std::vector<int> tile(256);
  for (int at = 0; at < 256; ++at) tile[at] = at;
  expect_read(tiff({{kWidth, 2}, {kHeight, 2}, {kTileWidth, 16}, {kTileHeight, 16}}, tile), {1, 8}, {0, 1, 16, 17});
}

TEST_F(ReadImage, FloatTiff) {
  expect_floats(tiff({{kBits, 16}, {kSampleFormat, 3}}, {0xC1, 0}), 1, {-2.5});
  expect_floats(tiff({{kBits, 32}, {kSampleFormat, 3}}, {0xC0, 0x20, 0, 0}), 1, {-2.5});
  expect_floats(tiff({{kBits, 64}, {kSampleFormat, 3}}, {0xC0, 0x04, 0, 0, 0, 0, 0, 0}), 1, {-2.5});
}

TEST_F(ReadImage, TiffThatWouldBeMisreadIsRefusedByName) {
  expect_refused(tiff({{kBits, 16}, {kSampleFormat, 2}}, {0, 0}), "are signed");
  expect_refused(tiff({{kBits, 32}}, {0, 0, 0, 0}), "32-bit samples");
  expect_refused(tiff({{kSamples, 5}, {kPhotometric, 2}}, {1, 2, 3, 4, 5}), "5 channels");
  expect_refused(tiff({{kSamples, 3}, {kPhotometric, 8}}, {1, 2, 3}), "Lab");
  expect_refused(tiff({{kSamples, 3}, {kPhotometric, 6}, {kBits, 16}}, {1, 2, 3, 4, 5, 6}), "colour model");
  expect_refused(tiff({{kCompression, 34712}}, {1}), "compression");
}

TEST_F(ReadImage, DamagedLzwIsRefused) {
  // Codes of 9 bits: clear the table, a literal 7, and then a literal 9 or a code that is not in the table.
  expect_read(tiff({{kWidth, 2}, {kCompression, 5}}, {0x80, 0x01, 0xC1, 0x30, 0x10}), {1, 8}, {7, 9});
  expect_refused(tiff({{kWidth, 2}, {kCompression, 5}}, {0x80, 0x01, 0xFF, 0xF0, 0x10}), "damaged");
}

// As half floats.
constexpr int kHalf = 0x3800;
constexpr int kOne = 0x3C00;
constexpr int kTwo = 0x4000;
constexpr int kMinusThree = 0xC200;

TEST_F(ReadImage, ExrKeepsItsValues) {
  expect_floats(exr({{"Y", {kTwo, kMinusThree}}}, 16), 1, {2, -3});
  expect_floats(exr({{"Y", {std::bit_cast<int>(0.1F)}}}, 32), 1, {0.1F});
  const std::vector<float> odd = floats_of(read(exr({{"Y", {0x7C00, 0x7E00}}}, 16)));
  EXPECT_TRUE(std::isinf(odd[0]) && std::isnan(odd[1]));
}

TEST_F(ReadImage, ExrChannelsAreChosenByName) {
  for (const char* name : {"Z", "R", "A", "terrain.height"}) expect_floats(exr({{name, {kTwo}}}, 16), 1, {2});
  expect_floats(exr({{"Y", {kTwo}}, {"A", {kHalf}}}, 16), 2, {2, 0.5});
  expect_floats(exr({{"Y", {kTwo}}, {"A", {kOne}}}, 16), 1, {2});
  expect_floats(exr({{"R", {kOne}}, {"G", {kTwo}}, {"B", {0}}, {"Z", {kHalf}}}, 16), 3, {1, 2, 0});
  expect_floats(exr({{"a.R", {kOne}}, {"a.G", {kTwo}}, {"a.B", {0}}, {"a.A", {kHalf}}}, 16), 4, {1, 2, 0, 0.5});
  expect_refused(exr({{"X", {0}}, {"Y", {0}}, {"Z", {0}}}, 16), "channels (X, Y, Z)");
  expect_refused(exr({{"a.R", {0}}, {"a.G", {0}}, {"a.B", {0}}, {"b.R", {0}}, {"b.G", {0}}, {"b.B", {0}}}, 16), "b.R");
}

TEST_F(ReadImage, HugeSizesAreRefusedFromTheHeader) {
  expect_refused(exr({{"Y", {0}}}, 16, 1'000'000'000), "1x1000000000");
  expect_refused(png(2'000'000'000, 8, kGrey, {0}), "2000000000x1");
  expect_refused(tiff({{kWidth, 60000}, {kHeight, 50000}}, {0}), "60000x50000");
}

TEST_F(ReadImage, NetpbmIsScaledByItsLargestValue) {
  expect_read("P5 3 1 255\n\x01\x02\xFF", {1, 8}, {1, 2, 255});
  expect_read("P5 3 1 100\n\x01\x02\x64", {1, 8}, {3, 5, 255});
  expect_read("P2 3 1 100\n1 2 100\n", {1, 8}, {3, 5, 255});
  expect_read("P5 2 1 1023\n\x01\x01\x03\xFF", {1, 16}, {16464, 65535});
  expect_read("P2 2 1 1023\n257 1023\n", {1, 16}, {16464, 65535});
  expect_read("P6 1 1 65535\n\x01\x02\x03\x04\x05\x06", {3, 16}, {0x0102, 0x0304, 0x0506});
  expect_read("P3 1 1 15\n1 2 15\n", {3, 8}, {17, 34, 255});
}

TEST_F(ReadImage, NetpbmAsPeopleSaveIt) {
  for (const char* file : {"P2\n2 1\n255\n10 20", "P2\r\n# 3 by 4\r\n2 1\r\n255\r\n10 20\r\n\r\n",
                           "P2\r#\r2\t1 # size\r255# white\r10 # first\r 20\r", "P5\r\n2 1\r\n255\r\n\x0A\x14",
                           "P5\r2 1\r255\r\x0A\x14", "P5\n2 1\n255\n\x0A\x14\n"}) {
    SCOPED_TRACE(file);
    expect_read(file, {1, 8}, {10, 20});
  }
}

TEST_F(ReadImage, BadNetpbmIsRefused) {
  expect_refused("P5", "header");
  expect_refused("P5 # and no more", "header");
  expect_refused("P5 -1 1 255\n", "header");
  expect_refused("P5 1 1 65536\n", "header");
  expect_refused("P2 1 1 15\n16\n", "above its largest value, 15");
  expect_refused("P2 1 1 255\n256\n", "above its largest value, 255");
  expect_refused("P2 2 1 255\n1\n", "truncated");
  expect_refused("P5 100000 100000 255\n", "more than 2^30 pixels");
  expect_refused("\xEF\xBB\xBFP2 1 1 255\n1\n", "byte-order mark");
}

TEST_F(ReadImage, EveryTruncationIsRefused) {
  const std::string thumbnail = jpeg_segment(0xE2, jpeg());
  for (const std::string& file :
       {png(2, 8, kGrey, {1, 2}), jpeg(thumbnail), tiff({{kWidth, 4}}, {1, 2, 3, 4}),
        tiff({{kWidth, 2}, {kBits, 16}}, {1, 2, 3, 4}), exr({{"Y", {1, 2}}}, 16), std::string("P5 2 1 255\n12")}) {
    ASSERT_NO_THROW(read(file));
    for (std::size_t length = 0; length < file.size(); ++length) {
      EXPECT_THROW(read(file.substr(0, length)), InvalidArgument) << length << " of " << file.size() << " bytes";
    }
  }
}

TEST_F(ReadImage, NamesWhatIsWrongWithThePath) {
  expect_path_refused("missing.png", "No such file");
  expect_path_refused(".", "directory");
  ASSERT_EQ(mkfifo("pipe.png", 0600), 0);
  expect_path_refused("pipe.png", "not a regular file");
  expect_refused("", "empty");
  expect_refused("<html>", "not a PNG, JPEG, TIFF, OpenEXR, PGM or PPM");
}

TEST_F(ReadImage, AnUnreadableFileIsRefused) {
  const UnprivilegedScope unprivileged;
  put("secret.png", png(1, 8, kGrey, {1}));
  std::filesystem::permissions("secret.png", std::filesystem::perms::none);
  expect_path_refused("secret.png", "Permission denied");
}

}  // namespace
}  // namespace julesz::testing
