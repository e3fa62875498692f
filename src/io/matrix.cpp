#include "io/matrix.hpp"

#include <opencv2/core.hpp>

namespace julesz {

cv::Mat as_matrix(const ImageView& image) {
  const int depth = image.format.bits == 8 ? CV_8U : image.format.bits == 16 ? CV_16U : CV_32F;
  return {image.size.height, image.size.width, CV_MAKETYPE(depth, image.format.channels),
          const_cast<void*>(image.pixels)};
}

Image copy_channels(const cv::Mat& source, const std::vector<int>& picks) {
  const int channels = static_cast<int>(picks.size());
  Image image({source.cols, source.rows}, {.channels = channels, .bits = 8 * static_cast<int>(source.elemSize1())});
  std::vector<int> from_to;
  for (int to = 0; to < channels; ++to) from_to.insert(from_to.end(), {picks[to], to});
  const cv::Mat target = as_matrix(image.view());
  // A row at a time, because OpenCV counts a call's pixels in 32 bits.
  for (int y = 0; y < source.rows; ++y) cv::mixChannels(source.row(y), target.row(y), from_to);
  return image;
}

}  // namespace julesz
