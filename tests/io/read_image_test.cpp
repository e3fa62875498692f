#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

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
  expect_refused(png(1, 8, kGrey, {1}, png_chunk("tRNS", bytes({0, 1}))), "transparent");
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

TEST_F(ReadImage, OrientationTurnsPicturesUpright) {
  const std::string turn_clockwise = tiff_directory({{kOrientation, 6}});
  const Image image = read(jpeg(jpeg_segment(0xE1, "Exif" + bytes({0, 0}) + turn_clockwise)));
  EXPECT_EQ(image.size(), (Size{8, 16}));
  EXPECT_EQ(samples_of(image).front(), 136);
  EXPECT_EQ(read(png(2, 8, kGrey, {1, 2}, png_chunk("eXIf", turn_clockwise))).size(), (Size{1, 2}));
  expect_read(tiff({{kWidth, 2}, {kOrientation, 3}}, {1, 2}), {1, 8}, {2, 1});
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

TEST_F(ReadImage, TiffLayoutsThatWouldBeMisreadAreRefusedByName) {
  expect_refused(tiff({{kBits, 32}, {kSampleFormat, 3}}, {0, 0, 0, 0}), "floating-point");
  expect_refused(tiff({{kBits, 16}, {kSampleFormat, 3}}, {0, 0}), "floating-point");
  expect_refused(tiff({{kBits, 16}, {kSampleFormat, 2}}, {0, 0}), "unsigned");
  expect_refused(tiff({{kBits, 32}}, {0, 0, 0, 0}), "32-bit");
  expect_refused(tiff({{kSamples, 2}, {kExtraSamples, 2}}, {1, 2}), "2 channels");
  expect_refused(tiff({{kBits, 16}, {kPhotometric, 0}}, {1, 2}), "black at zero");
  expect_refused(tiff({{kSamples, 3}, {kPhotometric, 2}, {kBits, 16}, {kPlanar, 2}}, {1, 2, 3, 4, 5, 6}), "planes");
  expect_refused(tiff({{kSamples, 4}, {kPhotometric, 2}, {kExtraSamples, 2}}, {1, 2, 3, 4}), "transparency");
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
  for (const std::string& file : {png(2, 8, kGrey, {1, 2}), jpeg(thumbnail), tiff({{kWidth, 4}}, {1, 2, 3, 4}),
                                  tiff({{kWidth, 2}, {kBits, 16}}, {1, 2, 3, 4}), std::string("P5 2 1 255\n12")}) {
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
  expect_refused("<html>", "not a PNG, JPEG, TIFF, PGM or PPM");
}

TEST_F(ReadImage, AnUnreadableFileIsRefused) {
  const UnprivilegedScope unprivileged;
  put("secret.png", png(1, 8, kGrey, {1}));
  std::filesystem::permissions("secret.png", std::filesystem::perms::none);
  expect_path_refused("secret.png", "Permission denied");
}

}  // namespace
}  // namespace julesz::testing
