#include "texture/pyramid.hpp"

#include <cmath>

#include "texture/samples.hpp"

namespace julesz {
namespace {

template <int kLanes>
void halve_row(const Layer& fine, const Layer& coarse, int y) {
  const std::int16_t* upper = fine.canvas.at<kLanes>(0, 2 * y);
  const std::int16_t* lower = fine.canvas.at<kLanes>(0, 2 * y + 1);
  std::int16_t* __restrict out = coarse.canvas.at<kLanes>(0, y);
  const auto sum_at = [&](int x, int lane) {
    const int i = 2 * x * kLanes + lane;
    return upper[i] + upper[i + kLanes] + lower[i] + lower[i + kLanes];
  };
  const int width = coarse.canvas.width;
  for (int x = 0; x < width; ++x) {
    for (int lane = 0; lane < kLanes; ++lane)
      out[x * kLanes + lane] = static_cast<std::int16_t>((sum_at(x, lane) + 2) >> 2);
  }
  for (int x = 0; fine.present.size() > 0 && x < width; ++x) {
    const int count = fine.present.block<2, 2>(2 * y, 2 * x).sum();
    for (int lane = 0; count < 4 && lane < kLanes; ++lane) {
      out[x * kLanes + lane] = static_cast<std::int16_t>(count < 2 ? 0 : sum_at(x, lane) / count);
    }
  }
}

}  // namespace

Layer::Layer(Size size, int channels, Mask counted)
    : values(size.area() * lanes_for(channels)),
      canvas{values.data(), size.width, size.height, channels},
      present(std::move(counted)) {}

Plane Layer::lane(int index, const Box& box) const {
  using Lane = Eigen::Array<std::int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto whole =
      Lane::Map(canvas.values + index, canvas.height, canvas.width, Eigen::InnerStride<>(canvas.lanes()));
  return box.of(whole).cast<float>();
}

void Layer::set_lane(int index, const Plane& plane) const {
  // Pasting needs a little room for rounding.
  constexpr int kLargest = kMaxValue - 16;
  for (Eigen::Index pixel = 0; pixel < plane.size(); ++pixel) {
    canvas.values[pixel * canvas.lanes() + index] =
        static_cast<std::int16_t>(round_within(plane(pixel), -kLargest, kLargest));
  }
}

Deviations Layer::deviations() const {
  constexpr std::int64_t kSamples = 1 << 14;
  // An odd step does not fall in with the power-of-two periods that textures often have.
  const std::int64_t step = (canvas.pixels() / kSamples) | 1;
  Deviations deviations{};
  for (int index = 0; index < canvas.channels; ++index) {
    std::int64_t squares = 0;
    std::int64_t count = 0;
    for (std::int64_t pixel = 0; pixel < canvas.pixels(); pixel += step) {
      const std::int64_t value = canvas.values[pixel * canvas.lanes() + index];
      squares += value * value;
      count += present.size() == 0 ? 1 : present(pixel);
    }
    deviations[index] = std::sqrt(static_cast<float>(squares) / static_cast<float>(std::max<std::int64_t>(count, 1)));
  }
  return deviations;
}

Pyramid build_pyramid(const Workers& workers, Layer finest, int deepest) {
  Pyramid pyramid;
  pyramid.push_back(std::move(finest));
  while (std::ssize(pyramid) <= deepest) {
    const Layer& fine = pyramid.back();
    Layer coarse({fine.canvas.width / 2, fine.canvas.height / 2}, fine.canvas.channels, halved(fine.present));
    with_lanes(fine.canvas, [&](auto lanes) {
      for_each_row(workers, coarse.size(), [&](int y) { halve_row<lanes>(fine, coarse, y); });
    });
    pyramid.push_back(std::move(coarse));
  }
  return pyramid;
}

std::vector<Plane> measure_detail(const Workers& workers, const Pyramid& pyramid) {
  std::vector<Plane> details(pyramid.size());
  for (std::size_t level = 1; level < pyramid.size(); ++level) {
    const Layer& fine = pyramid[level - 1];
    const Layer& coarse = pyramid[level];
    const std::ptrdiff_t lanes = fine.canvas.lanes();
    details[level].resize(coarse.canvas.height, coarse.canvas.width);
    for_each_row(workers, coarse.size(), [&](int y) {
      for (int x = 0; x < coarse.canvas.width; ++x) {
        const int mean = coarse.canvas.values[(std::int64_t{y} * coarse.canvas.width + x) * lanes];
        float squares = 0;
        int count = 0;
        for (int i = 0; i < 4; ++i) {
          const std::int64_t pixel = std::int64_t{2 * y + i / 2} * fine.canvas.width + 2 * x + i % 2;
          if (fine.present.size() > 0 && fine.present(pixel) == 0) continue;
          const auto between = static_cast<float>(fine.canvas.values[pixel * lanes] - mean);
          const float within = level > 1 ? details[level - 1](pixel) : 0;
          squares += between * between + within * within;
          ++count;
        }
        details[level](y, x) = count < 2 ? 0 : std::sqrt(squares / static_cast<float>(count));
      }
    });
  }
  return details;
}

void append_lane(Layer& layer, const Plane& plane) {
  if (layer.canvas.lanes() == 1) {
    Layer wide(layer.size(), 2, std::move(layer.present));
    std::fill_n(wide.values.data(), wide.values.size(), 0);
    wide.set_lane(0, layer.lane(0, {{}, layer.size()}));
    layer = std::move(wide);
  } else {
    ++layer.canvas.channels;
  }
  layer.set_lane(layer.canvas.channels - 1, plane);
}

}  // namespace julesz
