#include "texture/mask.hpp"

#include <fmt/format.h>

#include "julesz/errors.hpp"
#include "texture/samples.hpp"

namespace julesz {

Mask read_mask(const Workers& workers, const ImageView& picture, Size size, const char* role) {
  validate(picture, role);
  if (picture.size != size) {
    throw InvalidArgument(fmt::format("the {} is {}x{} pixels, and its picture {}x{}; they must be the same", role,
                                      picture.size.width, picture.size.height, size.width, size.height));
  }
  const int channels = picture.format.channels;
  const bool has_alpha = channels % 2 == 0;
  bool ignores_colour = false;
  const auto brightness_of = [&](int y) {
    Eigen::ArrayXXf pixels(channels, size.width);
    read_row(picture, y, pixels.data());
    const int colours = colours_of(picture.format);
    Plane row = pixels.row(0).max(pixels.row(colours / 2)).max(pixels.row(colours - 1));
    if (ignores_colour) row.setOnes();
    if (has_alpha) row *= pixels.row(channels - 1);
    return Plane(row.isFinite().select(row, 0));
  };
  const auto find_brightest = [&] {
    Eigen::ArrayXf brightest(size.height);
    for_each_row(workers, size, [&](int y) { brightest[y] = brightness_of(y).maxCoeff(); });
    return std::max(brightest.maxCoeff(), 0.0F);
  };
  float threshold = find_brightest() / 2;
  // Black paint on a transparent layer.
  if (threshold == 0 && has_alpha && read_channel(picture, channels - 1).minCoeff() == 0) {
    ignores_colour = true;
    threshold = find_brightest() / 2;
  }
  Mask mask(size.height, size.width);
  for_each_row(workers, size, [&](int y) { mask.row(y) = (brightness_of(y) > threshold).cast<std::uint8_t>(); });
  return mask;
}

Mask halved(const Mask& mask) {
  Mask coarse(mask.rows() / 2, mask.cols() / 2);
  for (Eigen::Index y = 0; y < coarse.rows(); ++y) {
    const std::uint8_t* upper = &mask(2 * y, 0);
    const std::uint8_t* lower = &mask(2 * y + 1, 0);
    std::uint8_t* __restrict out = &coarse(y, 0);
    for (Eigen::Index x = 0, width = coarse.cols(); x < width; ++x) {
      out[x] = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] >= 2 ? 1 : 0;
    }
  }
  return coarse;
}

Plane weights_of(const Mask& counted, const Box& box) {
  if (counted.size() == 0) return Plane::Ones(box.size.height, box.size.width);
  return box.of(counted).cast<float>();
}

}  // namespace julesz
