// Files and pictures of disparities, in the library julesz::io.
#pragma once

#include <atomic>
#include <filesystem>

#include "julesz/stereo.hpp"

namespace julesz {

/// As in the KITTI benchmark's files.
inline constexpr double kDisparityPngScale = 256;

/// Throws InvalidArgument unless `path` ends in .pfm, .npy or .png, can be written, and can hold every disparity.
void check_disparities_writable(const std::filesystem::path& path, const StereoOptions& options,
                                double png_scale = kDisparityPngScale);

/// Floats in a .pfm or .npy file, or 16 bits of disparity times `png_scale` in a .png. Writes as `write_file` does.
void write_disparities(const std::filesystem::path& path, const Disparities& disparities,
                       double png_scale = kDisparityPngScale, const std::atomic<bool>* cancel = nullptr);

/// From dark blue at the least disparity tried, through green and yellow, to dark red at the greatest.
Image colour_disparities(const Disparities& disparities, const StereoOptions& options);

/// White where a pixel is occluded.
Image draw_occlusions(const Disparities& disparities);

}  // namespace julesz
