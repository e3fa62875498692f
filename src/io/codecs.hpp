// OpenCV's codecs, loaded at their first use. Debian's bring some 120 libraries, which take longer to load than many
// commands take to run.
#pragma once

#include <opencv2/imgcodecs.hpp>

namespace julesz {

struct Codecs {
  cv::Mat (*decode)(cv::InputArray bytes, int flags);
  decltype(&cv::imencode) encode;
};

/// Throws Error if the library is missing.
const Codecs& codecs();

}  // namespace julesz
