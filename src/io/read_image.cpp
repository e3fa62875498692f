#include <cerrno>
#include <cstring>
#include <fstream>
#include <opencv2/core.hpp>

#include "io/decoding_plan.hpp"
#include "io/file_errors.hpp"
#include "io/matrix.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

// OpenCV counts a buffer's bytes in 32 bits.
constexpr std::uintmax_t kMaxFileBytes = 2'000'000'000;

std::string read_bytes(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw InvalidArgument(cannot_read(path, error.message()));
  if (fs::is_directory(status)) throw InvalidArgument(cannot_read(path, "it is a directory"));
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InvalidArgument(cannot_read(path, "it is not a regular file"));
  if (size == 0) throw InvalidArgument(cannot_read(path, "the file is empty"));
  if (size > kMaxFileBytes) throw InvalidArgument(cannot_read(path, "the file is larger than 2 GB"));

  std::ifstream file(path, std::ios::binary);
  if (!file) throw InvalidArgument(cannot_read(path, std::strerror(errno)));
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), std::ssize(bytes))) throw InvalidArgument(cannot_read(path, "reading stopped early"));
  return bytes;
}

cv::Mat decode(const fs::path& path, std::string bytes, const DecodingPlan& plan) {
  try {
    cv::Mat pixels = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), plan.flags);
    if (!pixels.empty()) return pixels;
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) throw OutOfMemory(cannot_read(path, "not enough memory"));
    if (error.func == "validateInputImageSize") {
      throw InvalidArgument(cannot_read(path, "it has more than 2^30 pixels, or a side of more than 2^20"));
    }
  }
  throw InvalidArgument(cannot_read(path, fmt::format("the {} file is truncated or damaged", plan.format)));
}

double full_scale(int depth) { return depth == CV_8U ? 255 : 65535; }

bool is_opaque(const cv::Mat& pixels) {
  if (!has_alpha(pixels.channels())) return true;
  cv::Mat alpha;
  cv::extractChannel(pixels, alpha, pixels.channels() - 1);
  return cv::countNonZero(alpha != full_scale(pixels.depth())) == 0;
}

}  // namespace

Image read_image(const fs::path& path) {
  std::string bytes = read_bytes(path);
  const DecodingPlan plan = plan_decoding(path, bytes);
  cv::Mat pixels = decode(path, std::move(bytes), plan);

  if (plan.white != 0) {
    if (cv::norm(pixels, cv::NORM_INF) > plan.white) {
      throw InvalidArgument(cannot_read(path, fmt::format("it has samples above its largest value, {}", plan.white)));
    }
    const int depth = plan.white > full_scale(CV_8U) ? CV_16U : CV_8U;
    pixels.convertTo(pixels, depth, full_scale(depth) / plan.white);
  }
  const bool opaque = is_opaque(pixels);
  if (plan.premultiplied && !opaque) {
    throw InvalidArgument(cannot_read(path, "this TIFF's transparency would darken its colours; save it as PNG"));
  }
  const int colours = has_colour(pixels.channels()) && !plan.grey ? 3 : 1;
  return copy_swapping_colours(pixels, opaque ? colours : colours + 1);
}

}  // namespace julesz
