#include <gmock/gmock.h>

#include <cmath>

#include "patches/feed.hpp"
#include "patches/samples.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

struct Photograph {
  Size size;
  PixelFormat format;
  std::vector<std::uint16_t> words =
      uniform_values<std::uint16_t>(size.area() * 4, 65536, size.width + format.channels);

  [[nodiscard]] float at(int x, int y, int channel) const {
    const int index = (y * size.width + x) * format.channels + (format.channels >= 3 ? channel : 0);
    if (format.bits == 16) return static_cast<float>(words[index] / 257.0);
    return reinterpret_cast<const std::uint8_t*>(words.data())[index];
  }
};

std::vector<float> cut_by_hand(const std::vector<Photograph>& images, PatchShape shape, int stride) {
  std::vector<float> values;
  for (std::size_t first = 0; first + shape.frames <= images.size(); ++first) {
    for (int top = 0; top + shape.side <= images[first].size.height; top += stride) {
      for (int left = 0; left + shape.side <= images[first].size.width; left += stride) {
        for (int i = 0; i < shape.dimensions(); ++i) {
          const int pixel = i / shape.channels;
          values.push_back(images[first + pixel / shape.side / shape.side].at(
              left + pixel % shape.side, top + pixel / shape.side % shape.side, i % shape.channels));
        }
      }
    }
  }
  return values;
}

Points patches_of(const std::vector<Photograph>& images, PatchShape shape, int stride) {
  std::vector<ImageView> views;
  views.reserve(images.size());
  for (const Photograph& image : images) views.push_back({image.words.data(), image.size, image.format});
  return ImagePatches::of(views, shape, stride);
}

std::vector<float> read_batches(Context& context, const Points& points) {
  std::vector<float> values;
  Feed feed(context.scheduler(), "a test", points, {});
  feed.for_each_batch([&](std::int64_t first, const Rows& batch) {
    EXPECT_EQ(first * batch.dimensions, std::ssize(values));
    values.append_range(download_rows(context.scheduler(), batch));
  });
  return values;
}

class PointRows : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(PointRows);

TEST_P(PointRows, PatchesHoldTheirPixelsInEveryFormat) {
  const std::vector<Photograph> grey = {{{23, 19}, {1, 8}}, {{2, 40}, {1, 8}}, {{18, 21}, {2, 8}}};
  const std::vector<Photograph> mixed = {{{13, 11}, {3, 8}}, {{9, 10}, {1, 8}}, {{12, 9}, {4, 8}}};
  const std::vector<Photograph> deep = {{{13, 11}, {3, 16}}, {{9, 10}, {1, 8}}, {{12, 9}, {2, 16}}};
  const std::vector<Photograph> clip = {{{9, 7}, {1, 8}}, {{9, 7}, {3, 8}}, {{9, 7}, {2, 8}}, {{9, 7}, {4, 8}}};
  const std::tuple<const std::vector<Photograph>&, PatchShape, int> cases[] = {
      {grey, {1}, 1},     {grey, {3}, 5},    {grey, {5}, 2},    {grey, {8}, 1},      {grey, {17}, 1},
      {mixed, {7, 3}, 2}, {deep, {2, 3}, 3}, {deep, {5, 3}, 1}, {clip, {4, 3, 3}, 2}};
  for (const auto& [images, shape, stride] : cases) {
    const Points points = patches_of(images, shape, stride);
    EXPECT_EQ(read_batches(context(), points), cut_by_hand(images, shape, stride));
    EXPECT_EQ(read_all(context(), points), cut_by_hand(images, shape, stride));
  }
}

TEST_P(PointRows, ColourBecomesLuma) {
  const std::uint8_t pixels[] = {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
  const ImageView image{pixels, {2, 2}, {3, 8}};
  EXPECT_EQ(read_all(context(), ImagePatches::of({&image, 1}, {2})), (std::vector<float>{76, 150, 29, 255}));
}

TEST_P(PointRows, ACollectionLargerThanTheDevicePassesThroughInParts) {
  std::vector<Photograph> images(12, {{300, 200}, {1, 8}});
  images.push_back({{40, 30'000}, {1, 8}});
  Context small({.device = context().device().id, .memory_limit = 1500 << 10});
  const Points patches = patches_of(images, {4}, 29);
  const std::vector<float> expected = cut_by_hand(images, {4}, 29);
  EXPECT_EQ(read_batches(small, patches), expected);

  const std::vector<float> tall = normal_values(16 * 40'000, 1);
  const Points matrix = MatrixRows::of(tall, 16);
  EXPECT_EQ(read_batches(small, matrix), tall);
  for (const auto& [points, values] : {std::tie(patches, expected), std::tie(matrix, tall)}) {
    const std::vector<std::int64_t> indices = {count_of(points) - 1, 0, 2000, 77, 2000, 1};
    std::vector<float> picked;
    for (const std::int64_t index : indices) picked.append_range(std::span(values).subspan(index * 16, 16));
    EXPECT_EQ(read_points(small, points, indices), picked);
  }
}

TEST_P(PointRows, NormalisationFollowsItsFormula) {
  for (const int dimensions : {3, 75}) {
    const auto bytes = uniform_values<std::uint8_t>(dimensions * 13, 256, 1);
    const std::vector<float> floats(bytes.begin(), bytes.end());
    for (int choice = 1; choice < 8; ++choice) {
      Normalisation how{.remove_mean = (choice & 1) != 0, .contrast = (choice & 2) != 0};
      if (choice >= 4) how.whitening = normal_values((dimensions + 1) * dimensions, 2, 0, 0.1F);
      std::vector<float> expected;
      for (auto start = floats.begin(); start != floats.end(); start += dimensions) {
        std::vector<double> row(start, start + dimensions);
        const double mean = std::reduce(row.begin(), row.end()) / dimensions;
        const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / dimensions - mean * mean;
        for (double& value : row)
          value = (value - how.remove_mean * mean) / (how.contrast ? std::sqrt(variance + 10) : 1);
        for (int out = 0; out < dimensions; ++out) {
          double sum = choice >= 4 ? 0 : row[out];
          for (int in = 0; choice >= 4 && in < dimensions; ++in) {
            sum += how.whitening[(out + 1) * dimensions + in] * (row[in] - how.whitening[in]);
          }
          expected.push_back(static_cast<float>(sum));
        }
      }
      const auto actual =
          same_as_scalar([&](Context& context) { return read_all(context, MatrixRows::of(bytes, dimensions), how); });
      EXPECT_THAT(actual, Pointwise(FloatNear(1e-3F), expected));
      EXPECT_EQ(read_all(context(), MatrixRows::of(floats, dimensions), how), actual);
    }
  }
}

TEST(Points, BadInputIsRefusedWithItsCause) {
  Context context({.device = "cpu"});
  const auto refuses = [&](const Points& points, const char* cause) {
    EXPECT_THAT([&] { read_batches(context, points); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  };
  std::vector<float> values(3'000'000);
  for (const auto& [bad, text] :
       {std::pair{NAN, "row 999998, column 1 of the points is NaN"}, {-INFINITY, "is -inf"}, {2e30F, "is 2e+30"}}) {
    values[2'999'995] = bad;
    refuses(MatrixRows::of(values, 3), text);
  }
  const std::vector<Photograph> images = {{{9, 7}, {1, 8}}, {{8, 7}, {1, 8}}};
  refuses(patches_of(images, {8}, 1), "no image holds a whole patch");
  refuses(patches_of(images, {4, 1, 2}, 1), "frame 1 is 8x7");
  refuses(patches_of(images, {4}, 0), "stride");
  refuses(patches_of(images, {INT32_MAX, 3}, 1), "may hold 65536 values");
}

}  // namespace
}  // namespace julesz::testing
