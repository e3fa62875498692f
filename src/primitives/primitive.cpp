#include "primitives/primitive.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "primitives/orthonormal.hpp"

namespace julesz {
namespace {

/// A blurred step, as a function of the distance past it.
class Step {
 public:
  explicit Step(float blur) : per_pixel_(1 / (blur * std::numbers::sqrt2_v<float>)) {}

  float operator()(float distance) const {
    constexpr float kFlatBeyond = 3;
    const float scaled = distance * per_pixel_;
    if (std::abs(scaled) > kFlatBeyond) return scaled > 0 ? 1 : 0;
    return (1 + std::erf(scaled)) / 2;
  }

 private:
  float per_pixel_;
};

/// The signed distance from a line through the origin, which is positive on the side of larger angles.
class Line {
 public:
  explicit Line(float angle) : cosine_(std::cos(angle)), sine_(std::sin(angle)) {}
  float operator()(float x, float y) const { return y * cosine_ - x * sine_; }

 private:
  float cosine_;
  float sine_;
};

}  // namespace

std::string_view name_of(Family family) {
  constexpr auto kNames = std::to_array<std::string_view>({"edge", "bar", "corner", "junction", "blob"});
  return kNames[std::to_underlying(family)];
}

int region_count(Family family) { return family == Family::kBar || family == Family::kJunction ? 3 : 2; }

std::vector<float> region_images(const Primitive& primitive, int side) {
  const Step step(primitive.blur);
  const Line first(primitive.angle);
  const Line second(primitive.angle + primitive.opening);
  const Line third(primitive.angle + 2 * primitive.opening);
  const float half_width = primitive.width / 2;
  const auto later_shares = [&](float x, float y) -> std::array<float, 2> {
    switch (primitive.family) {
      case Family::kEdge:
        return {step(first(x, y))};
      case Family::kBar:
        return {step(first(x, y) - half_width), step(-first(x, y) - half_width)};
      case Family::kCorner:
        return {step(first(x, y)) * step(-second(x, y))};
      case Family::kJunction: {
        const float past_second = step(second(x, y));
        return {step(first(x, y)) * (1 - past_second), past_second * step(-third(x, y))};
      }
      case Family::kBlob:
        return {step(half_width - std::sqrt(x * x + y * y))};
    }
    std::unreachable();
  };

  const int regions = region_count(primitive.family);
  const int area = side * side;
  const float middle = static_cast<float>(side - 1) / 2;
  std::vector<float> images(std::int64_t{regions} * area);
  for (int row = 0, pixel = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column, ++pixel) {
      const auto shares = later_shares(static_cast<float>(column) - middle - primitive.x,
                                       static_cast<float>(row) - middle - primitive.y);
      images[pixel] = 1 - shares[0] - shares[1];
      for (int region = 1; region < regions; ++region) images[region * area + pixel] = shares[region - 1];
    }
  }
  return images;
}

std::vector<float> fit_levels(std::span<const float> regions, std::span<const float> pixels) {
  std::vector<float> bases(std::from_range, regions);
  const Triangle triangle = orthonormalise(bases, std::ssize(pixels));
  std::vector<float> amplitudes;
  for (std::size_t first = 0; first < bases.size(); first += pixels.size()) {
    amplitudes.push_back(dot(std::span(bases).subspan(first, pixels.size()), pixels));
  }
  return triangle.weights_for(amplitudes);
}

std::vector<float> render(std::span<const float> regions, std::span<const float> levels) {
  std::vector<float> pixels(regions.size() / levels.size());
  for (std::size_t region = 0; region < levels.size(); ++region) {
    add_multiple(pixels, levels[region], regions.subspan(region * pixels.size(), pixels.size()));
  }
  return pixels;
}

}  // namespace julesz
