// Patches of known sources. Nothing here is shared with the learner: shapes are sampled inside each pixel, at any
// angle and position, and textures are filtered noise.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

namespace julesz::testing {

enum class Source : std::uint8_t { kSmooth, kStreaks, kGrain, kEdge, kBar, kCorner, kJunction, kBlob };

class Planter {
 public:
  explicit Planter(int side, unsigned seed = 1) : side_(side), random_(seed) {}

  /// Appends a patch. Shapes differ from their ground by at least 60 levels, under noise of deviation 2.
  void plant(Source source) {
    if (source == Source::kSmooth) return plant_texture(5, 5, 10);
    if (source == Source::kStreaks) return plant_texture(7, 1, 16);
    if (source == Source::kGrain) return plant_texture(1, 1, 22);
    plant_moving(source, 1, 0);
  }

  /// Appends a brick in which a shape moves by `speed` pixels a frame, across its first line.
  void plant_moving(Source source, int frames, double speed) {
    const double reach = side_ / 16.0 * (source == Source::kEdge && frames == 1 ? 5 : 3);
    const double angle = between(0, 2 * std::numbers::pi);
    const double along_offset = between(-reach, reach) * std::numbers::sqrt2 / 2;
    const double across_offset = between(-reach, reach);
    const double width = between(1.5, 4) * side_ / 16;
    const double contrast = between(60, 160) * (between(-1, 1) > 0 ? 1 : -1);
    const double ground = 128 - contrast / 2 + between(-30, 30);
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (int frame = 0; frame < frames; ++frame) {
      const double moved = across_offset + speed * (frame - (frames - 1) / 2.0);
      plant_shape([&](double x, double y) {
        const double along = x * cosine + y * sine - along_offset;
        const double across = y * cosine - x * sine - moved;
        return ground + contrast * level_at(source, along, across, width);
      });
    }
  }

  /// Appends a brick of white noise that slides by whole pixels, or is new in each frame if it `boils`.
  void plant_noise(int frames, int speed, bool boils) {
    const int width = side_ + frames * speed;
    std::vector<double> field;
    for (int frame = 0; frame < frames; ++frame) {
      if (frame == 0 || boils) field = noise(width * side_);
      for (int i = 0; i < side_ * side_; ++i) append(128 + 25 * field[i / side_ * width + i % side_ + frame * speed]);
    }
  }

  std::vector<std::uint8_t> values;

 private:
  static double level_at(Source source, double along, double across, double width) {
    if (source == Source::kEdge) return across > 0;
    if (source == Source::kBar) return std::abs(across) < width / 2;
    if (source == Source::kCorner) return across > 0 && along > 0;
    if (source == Source::kJunction) return across < 0 ? 0.5 : along > 0;
    return std::hypot(along, across) < width;
  }

  template <class Level>
  void plant_shape(const Level& level) {
    const double middle = (side_ - 1) / 2.0;
    for (int y = 0; y < side_; ++y) {
      for (int x = 0; x < side_; ++x) {
        double sum = 0;
        for (const double dy : {-0.375, -0.125, 0.125, 0.375}) {
          for (const double dx : {-0.375, -0.125, 0.125, 0.375}) sum += level(x + dx - middle, y + dy - middle);
        }
        append(sum / 16 + 2 * normal_(random_));
      }
    }
  }

  /// White noise under a box filter.
  void plant_texture(int across, int down, double deviation) {
    const int width = side_ + across;
    const std::vector field = noise(width * (side_ + down));
    const double mean = between(100, 156);
    for (int y = 0; y < side_; ++y) {
      for (int x = 0; x < side_; ++x) {
        double sum = 0;
        for (int i = 0; i < across * down; ++i) sum += field[(y + i / across) * width + x + i % across];
        append(mean + deviation * sum / std::sqrt(across * down));
      }
    }
  }

  std::vector<double> noise(int count) {
    std::vector<double> field(count);
    for (double& value : field) value = normal_(random_);
    return field;
  }

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  void append(double level) { values.push_back(static_cast<std::uint8_t>(std::clamp(std::lround(level), 0L, 255L))); }

  int side_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
};

}  // namespace julesz::testing
