#include <algorithm>
#include <deque>
#include <mutex>

#include "io/clusters/file_stamp.hpp"
#include "io/clusters/kept_bytes.hpp"
#include "julesz/image_io.hpp"
#include "julesz/point_files.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const Image> read_for_patches(const fs::path& path) {
  auto image = std::make_shared<const Image>(read_image(path));
  require_integer_samples(image->format(), fmt::format("image '{}'", path.native()).c_str());
  return image;
}

/// An image that is either kept or decoded again when no one holds it.
class LazyImage {
 public:
  /// Takes its bytes from `room`, if they fit and it has a patch of `side`.
  LazyImage(const fs::path& path, int side, std::atomic<std::int64_t>& room)
      : path_(path), stamp_(FileStamp::of(path)), kept_(read_for_patches(path)) {
    info_ = {kept_->size(), kept_->format()};
    has_patch_ = std::min(info_.size.width, info_.size.height) >= side;
    const std::int64_t bytes = has_patch_ ? kept_->view().bytes() : 0;
    if (room.fetch_sub(bytes) >= bytes && has_patch_) return;
    room += bytes;
    kept_.reset();
  }

  [[nodiscard]] const ImageInfo& info() const { return info_; }
  [[nodiscard]] bool has_patch() const { return has_patch_; }
  [[nodiscard]] bool is_kept() const { return kept_ != nullptr; }

  std::shared_ptr<const Image> get() {
    if (kept_) return kept_;
    const std::scoped_lock lock(mutex_);
    if (auto image = lent_.lock()) return image;
    if (FileStamp::of(path_) != stamp_) throw_changed(path_);
    std::shared_ptr<const Image> image = read_for_patches(path_);
    if (FileStamp::of(path_) != stamp_ || image->size() != info_.size || image->format() != info_.format) {
      throw_changed(path_);
    }
    lent_ = image;
    return image;
  }

 private:
  std::string path_;
  FileStamp stamp_;
  std::shared_ptr<const Image> kept_;
  ImageInfo info_;
  bool has_patch_;
  std::mutex mutex_;
  std::weak_ptr<const Image> lent_;
};

class ImageStore {
 public:
  /// It holds on to the `recent` latest images, which the next batch or brick is likely to want again.
  ImageStore(std::vector<std::unique_ptr<LazyImage>> images, int recent)
      : images_(std::move(images)), most_recent_(recent) {}

  std::shared_ptr<const void> load(std::int64_t index) {
    const std::shared_ptr<const Image> image = images_.at(index)->get();
    if (!images_[index]->is_kept()) {
      const std::scoped_lock lock(mutex_);
      std::erase(recent_, image);
      recent_.push_back(image);
      if (std::ssize(recent_) > most_recent_) recent_.pop_front();
    }
    return {image, image->view().pixels};
  }

 private:
  std::vector<std::unique_ptr<LazyImage>> images_;
  int most_recent_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<const Image>> recent_;
};

void check_has_patches(const PointFiles& files, const ImagePatches& patches) {
  const std::vector<BrokenFile>& broken = files.broken;
  if (files.paths.empty()) {
    if (broken.empty()) throw InvalidArgument("there are no PNG, JPEG, TIFF, PGM or PPM images in the input");
    if (broken.size() == 1) throw InvalidArgument(broken.front().error);
    throw InvalidArgument(fmt::format("none of the {} files is usable; {}", broken.size(), broken.front().error));
  }
  if (files.too_small == std::ssize(files.paths)) {
    const Size size = patches.images.front().size;
    throw InvalidArgument(fmt::format("no image holds a patch of {0}x{0} pixels; '{1}' is {2}x{3}", patches.shape.side,
                                      files.paths.front().native(), size.width, size.height));
  }
}

void check_one_clip(const std::vector<fs::path>& paths, const ImagePatches& patches) {
  if (std::ssize(paths) < patches.shape.frames) {
    throw InvalidArgument(
        fmt::format("a brick takes {} frames, and there are only {}", patches.shape.frames, paths.size()));
  }
  const auto folder_of = [](const fs::path& path) { return identity_of(path.parent_path() / "."); };
  const Size first = patches.images.front().size;
  for (std::size_t index = 1; index < paths.size(); ++index) {
    if (const Size size = patches.images[index].size; size != first) {
      throw InvalidArgument(fmt::format("frames must have one size, but '{}' is {}x{} and '{}' is {}x{}",
                                        paths.front().native(), first.width, first.height, paths[index].native(),
                                        size.width, size.height));
    }
    if (folder_of(paths[index]) != folder_of(paths.front())) {
      throw InvalidArgument(fmt::format("frames must be one clip, but '{}' and '{}' are in different folders",
                                        paths.front().native(), paths[index].native()));
    }
  }
}

}  // namespace

PointFiles open_images(Context& context, ImageList list, const OpenImagesOptions& options) {
  std::vector<std::unique_ptr<LazyImage>> images(list.paths.size());
  std::vector<std::string> errors(list.paths.size());
  std::atomic<std::int64_t> room = bytes_to_keep(options.memory);
  context.scheduler().workers().for_each_range(std::ssize(images), 1, [&](std::int64_t index, std::int64_t) {
    try {
      images[index] = std::make_unique<LazyImage>(list.paths[index], options.shape.side, room);
    } catch (const InvalidArgument& error) {
      errors[index] = error.what();
    }
  });

  PointFiles files{.broken = std::move(list.broken)};
  ImagePatches patches{.shape = options.shape, .stride = options.stride};
  bool colour = false;
  for (std::size_t index = 0; index < images.size(); ++index) {
    const LazyImage* const image = images[index].get();
    if (image == nullptr) {
      files.broken.push_back({std::move(list.paths[index]), std::move(errors[index])});
      continue;
    }
    files.paths.push_back(std::move(list.paths[index]));
    patches.images.push_back(image->info());
    files.too_small += image->has_patch() ? 0 : 1;
    files.decodes_on_demand |= image->has_patch() && !image->is_kept();
    colour |= image->has_patch() && image->info().format.channels >= 3;
  }
  check_has_patches(files, patches);
  if (patches.shape.frames > 1) check_one_clip(files.paths, patches);
  if (patches.shape.channels == 0) patches.shape.channels = colour ? 3 : 1;

  std::erase(images, nullptr);
  patches.load = [store = std::make_shared<ImageStore>(std::move(images), patches.shape.frames + 1)](
                     std::int64_t image) { return store->load(image); };
  files.shape = patches.shape;
  files.points = std::move(patches);
  return files;
}

}  // namespace julesz
