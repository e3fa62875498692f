#include "io/matrix.hpp"

#include <opencv2/core.hpp>
#include <vector>

namespace julesz {

cv::Mat as_matrix(const ImageView& image) {
  const int type = CV_MAKETYPE(image.format.bits == 8 ? CV_8U : CV_16U, image.format.channels);
  return {image.size.height, image.size.width, type, const_cast<void*>(image.pixels)};
}

Image copy_swapping_colours(const cv::Mat& source, int channels) {
  Image image({source.cols, source.rows}, {.channels = channels, .bits = source.depth() == CV_8U ? 8 : 16});
  std::vector<int> from_to;
  for (int to = 0; to < channels; ++to) {
    const int colour = has_colour(source.channels()) ? 2 - to : 0;
    const bool is_alpha = has_alpha(channels) && to == channels - 1;
    from_to.insert(from_to.end(), {is_alpha ? source.channels() - 1 : colour, to});
  }
  const cv::Mat target = as_matrix(image.view());
  // A row at a time, because OpenCV counts a call's pixels in 32 bits.
  for (int y = 0; y < source.rows; ++y) cv::mixChannels(source.row(y), target.row(y), from_to);
  return image;
}

}  // namespace julesz
