#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace julesz {

inline constexpr int kMaxChannels = 4;
inline constexpr int kMaxValue = 32767;

/// Values stored for each pixel. Colour is padded with zeros, so that a pixel is one aligned word.
JULESZ_RULE constexpr int lanes_for(int channels) { return channels == 1 ? 1 : kMaxChannels; }

template <int kLanes>
struct alignas(kLanes * sizeof(std::int16_t)) Texel {
  std::int16_t values[kLanes];
};

struct Point {
  int x = 0;
  int y = 0;
};

/// A strip is a torus that stands for some rows of a taller one. Its rows from `first` on lie `rows` further down.
struct RowJump {
  int first = 0;
  int rows = 0;

  [[nodiscard]] JULESZ_RULE int whole_row(int row) const { return row < first ? row : row + rows; }
  [[nodiscard]] RowJump on_level(int level) const { return {first >> level, rows >> level}; }
};

/// A borrowed image on a torus, in 16-bit fixed point with interleaved lanes.
struct Canvas {
  std::int16_t* values = nullptr;
  int width = 0;
  int height = 0;
  int channels = 1;

  [[nodiscard]] JULESZ_RULE int lanes() const { return lanes_for(channels); }
  [[nodiscard]] JULESZ_RULE std::int64_t pixels() const { return std::int64_t{width} * height; }

  template <int kLanes>
  [[nodiscard]] JULESZ_RULE std::int16_t* at(int x, int y) const {
    return values + (std::int64_t{y} * width + x) * kLanes;
  }

  /// For device code, where it makes one load of a pixel.
  template <int kLanes>
  [[nodiscard]] JULESZ_RULE Texel<kLanes>& texel(int x, int y) const {
    return *reinterpret_cast<Texel<kLanes>*>(at<kLanes>(x, y));
  }
};

template <class Body>
void with_lanes(const Canvas& canvas, const Body& body) {
  with_constant<1, kMaxChannels>(canvas.lanes(), body);
}

}  // namespace julesz
