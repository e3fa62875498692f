// What is clustered: the patches of a collection of images, or the rows of a matrix.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "julesz/context.hpp"
#include "julesz/image.hpp"

namespace julesz {

inline constexpr int kMaxDimensions = 1 << 16;

/// A patch's values run by frame, row, column and channel, the last fastest, on a scale of 0 to 255 at either depth.
struct PatchShape {
  int side = 8;
  int channels = 1;  ///< 1 for grey or 3 for RGB. Images of the other kind are converted, and alpha is ignored.
  int frames = 1;    ///< Above 1, patches are space-time bricks, and the images are the frames of one clip.

  [[nodiscard]] constexpr std::int64_t dimensions() const { return std::int64_t{side} * side * channels * frames; }
  bool operator==(const PatchShape&) const = default;
};

struct ImageInfo {
  Size size;
  PixelFormat format;
};

/// Patches are numbered by image, then row, then column. An image smaller than a patch has none.
struct ImagePatches {
  std::vector<ImageInfo> images;
  /// Returns an image's pixels, laid out as in an `ImageView`. A collection that is too large to hold is asked for
  /// again in every pass. Several threads may call this at once.
  std::function<std::shared_ptr<const void>(std::int64_t image)> load;
  PatchShape shape;
  int stride = 1;  ///< Between patches, in pixels. A brick starts at every frame.

  /// The patches of images that the caller keeps in memory.
  static ImagePatches of(std::span<const ImageView> images, PatchShape shape = {}, int stride = 1);

  /// The columns and rows of the patches that start in an image.
  [[nodiscard]] Size grid(std::int64_t image) const;
};

enum class ValueType : std::uint8_t { kByte, kFloat };

/// A point in each row, as std::uint8_t or float.
struct MatrixRows {
  ValueType type = ValueType::kFloat;
  std::int64_t count = 0;
  int dimensions = 0;
  /// Returns `rows` whole rows with no gaps. A matrix that is too large to hold is asked for again in every pass.
  std::function<std::shared_ptr<const void>(std::int64_t first, std::int64_t rows)> load;

  /// The rows of a matrix that the caller keeps in memory.
  static MatrixRows of(std::span<const std::uint8_t> values, int dimensions);
  static MatrixRows of(std::span<const float> values, int dimensions);
};

using Points = std::variant<ImagePatches, MatrixRows>;

/// Both throw InvalidArgument for a shape or size that makes no sense.
std::int64_t count_of(const Points& points);
int dimensions_of(const Points& points);

/// What is done to each point before it is compared with others, in this order.
struct Normalisation {
  bool remove_mean = false;   ///< Subtracts the mean of the point's values.
  bool contrast = false;      ///< Divides by the root of the variance of its values plus `contrast_floor`.
  float contrast_floor = 10;  ///< Keeps the noise of flat patches from being magnified.
  /// If not empty: a point to subtract, and then the rows of a square matrix to multiply by. See `fit_whitening`.
  std::vector<float> whitening;
};

/// The `whitening` that gives unit variance along each principal axis of the points, once their mean and contrast are
/// treated as `before` says. It turns the result back to the original axes, so that a centre still looks like a patch.
std::vector<float> fit_whitening(Context& context, const Points& points, const Normalisation& before);

/// A row of values for each of `indices`, which may come in any order. It takes at most one pass over the points.
std::vector<float> read_points(Context& context, const Points& points, std::span<const std::int64_t> indices,
                               const Normalisation& normalisation = {});

}  // namespace julesz
