#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "julesz/image.hpp"

namespace julesz {

/// OpenCV's header for the same pixels.
cv::Mat as_matrix(const ImageView& image);

/// The sample that means white, or opaque.
inline double full_scale(int bits) { return bits == 32 ? 1 : (1 << bits) - 1; }

/// A channel of the new image for each of `picks`, which are channels of `source`.
Image copy_channels(const cv::Mat& source, const std::vector<int>& picks);

}  // namespace julesz
