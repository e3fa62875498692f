#pragma once

#include <filesystem>
#include <opencv2/imgcodecs.hpp>
#include <string>
#include <string_view>

namespace julesz {

/// What a file's header says and OpenCV's result would not.
struct DecodingPlan {
  std::string_view format;
  int flags = cv::IMREAD_UNCHANGED;
  int white = 0;               ///< The sample that means white, or 0 if it is the largest that the bits hold.
  bool grey = false;           ///< OpenCV turns grey with alpha into four channels.
  bool premultiplied = false;  ///< The colours come out multiplied by alpha.
};

/// Throws InvalidArgument for other formats, and for files that OpenCV would misread without complaint.
/// It may respell the header in `bytes`, which hold the file at `path`.
DecodingPlan plan_decoding(const std::filesystem::path& path, std::string& bytes);

}  // namespace julesz
