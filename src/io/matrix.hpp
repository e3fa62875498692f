#pragma once

#include <opencv2/core/mat.hpp>

#include "julesz/image.hpp"

namespace julesz {

/// OpenCV's header for the same pixels.
cv::Mat as_matrix(const ImageView& image);

/// Copies into an image of `channels`, swapping red and blue because OpenCV keeps blue first.
/// Grey is repeated or taken from a colour channel, and alpha may be dropped but not added.
Image copy_swapping_colours(const cv::Mat& source, int channels);

inline bool has_alpha(int channels) { return channels % 2 == 0; }
inline bool has_colour(int channels) { return channels >= 3; }

}  // namespace julesz
