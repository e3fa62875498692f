// Points that lie in files, in the library julesz::io.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "julesz/centring.hpp"
#include "julesz/npy.hpp"
#include "julesz/points.hpp"

namespace julesz {

struct BrokenFile {
  std::filesystem::path path;
  std::string error;  ///< One line, which names the file too.
};

struct ImageList {
  std::vector<std::filesystem::path> paths;
  std::vector<BrokenFile> broken;  ///< Folders that could not be listed.
};

/// Files are taken as given. A folder gives the images at any depth, going by their extensions, with frame2 before
/// frame10. Hidden entries, `excluded` and folders of saved clusters are passed over, and no folder is entered twice.
/// Throws InvalidArgument if an input does not exist, or Cancelled.
ImageList list_images(std::span<const std::filesystem::path> inputs, const std::filesystem::path& excluded = {},
                      const std::atomic<bool>* cancel = nullptr);

struct PointFiles {
  Points points;
  std::vector<std::filesystem::path> paths;  ///< Of each image in `points`, or of the matrix.
  std::optional<PatchShape> shape;           ///< A matrix has one only if it is a stack of patches.
  std::vector<BrokenFile> broken;            ///< These are not in `points`.
  std::int64_t too_small = 0;                ///< The images in `points` that have no patch.
  bool decodes_on_demand = false;            ///< The codecs run, and may print, whenever the points are read.
  /// If not empty, it was subtracted from each row of the matrix. See `Centring`.
  std::vector<double> origin;
  /// Throws InvalidArgument if the points' values may have changed since they were opened. Call it after the work.
  std::function<void()> check_unchanged = [] {};
};

/// The grey or RGB patch of `frames` that has this many values, if there is one.
std::optional<PatchShape> patch_with(int dimensions, int frames = 1);

/// What each item is in an array of the shape (N, P, P), (N, P, P, C) or (N, F, P, P, C), with 1 or 3 channels.
std::optional<PatchShape> patch_in_stack(Shape shape);

struct OpenImagesOptions {
  /// If `channels` is 0, patches are in colour if any image is.
  PatchShape shape{.channels = 0};
  int stride = 1;
  /// The most bytes of pixels to keep; other images are decoded whenever they are needed. By default, a quarter of
  /// the available memory.
  std::optional<std::int64_t> memory;
};

/// Decodes each image once, on the context's threads. Throws InvalidArgument if there is no patch at all, or if frames
/// differ in size or folder; OutOfMemory; or Cancelled.
PointFiles open_images(Context& context, ImageList list, const OpenImagesOptions& options = {});

/// Whether `path` has the extension or the first bytes of a NumPy file.
bool is_numpy_file(const std::filesystem::path& path);

/// The rows of a .npy file of any type that `read_npy_header` takes; axes after the first are flattened. Bytes and
/// float32 in C order are mapped. Anything else is converted: once if that fits `memory`, whose default is as above,
/// and otherwise a piece at a time. Throws InvalidArgument, naming the file; OutOfMemory; or Cancelled.
/// A matrix whose points would run together as floats, even after `centring`, is refused.
///
/// The first call installs a handler for SIGBUS, so that a file that shrinks gives an error. It passes on other faults.
PointFiles open_matrix(Context& context, const std::filesystem::path& path, std::optional<std::int64_t> memory = {},
                       Centring centring = Centring::kNone);

}  // namespace julesz
