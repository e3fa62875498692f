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
  for (Eigen::Index pixel = 0; pixel < plane.size(); ++pixel) {
    canvas.values[pixel * canvas.lanes() + index] =
        static_cast<std::int16_t>(round_within(plane(pixel), -kLargestPasted, kLargestPasted));
  }
}

Deviations Layer::deviations() const {
  constexpr std::int64_t kSamples = 1 << 14;
  const std::int64_t step = sampling_step(size(), kSamples);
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

}  // namespace julesz
