#include <algorithm>
#include <cstring>
#include <map>
#include <ranges>

#include "kernels/rows/operations.hpp"
#include "patches/row_source.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kPartBytes = 64 << 20;
constexpr std::int64_t kStripBytes = 1 << 20;

/// Copies pixels, changing their depth and making them grey or RGB.
template <class From, class To>
void convert_pixels(const From* from, int from_channels, To* to, int to_channels, std::int64_t pixels) {
  constexpr unsigned kDeepen = sizeof(To) > sizeof(From) ? 257 : 1;
  if (sizeof(From) == sizeof(To) && from_channels == to_channels) {
    std::memcpy(to, from, pixels * to_channels * sizeof(To));
  } else if (from_channels >= 3 && to_channels == 1) {
    // Rec. 601 luma, in 65536ths.
    for (std::int64_t i = 0; i < pixels; ++i, from += from_channels) {
      to[i] = static_cast<To>(((19595U * from[0] + 38470U * from[1] + 7471U * from[2] + 32768U) >> 16U) * kDeepen);
    }
  } else {
    for (std::int64_t i = 0; i < pixels; ++i, from += from_channels) {
      for (int c = 0; c < to_channels; ++c) *to++ = static_cast<To>(from[from_channels >= 3 ? c : 0] * kDeepen);
    }
  }
}

class PatchSource final : public RowSource {
 public:
  PatchSource(Scheduler& scheduler, const ImagePatches& patches, int batch_rows)
      : scheduler_(scheduler),
        patches_(patches),
        rows_{row_type_of(patches), nullptr, 0, static_cast<int>(patches.shape.dimensions())},
        value_bytes_(rows_.type == RowType::kByte ? 1 : 2),
        batch_(scheduler.allocate<std::byte>(batch_rows * rows_.row_bytes())) {
    rows_.values = batch_.data();
    const std::int64_t total_bytes = divide_images() * value_bytes_;
    group_strips(hold_up_to(scheduler, std::min(total_bytes, kPartBytes), 1) / value_bytes_);
    device_strips_ = scheduler.upload(strips_);
    const std::int64_t largest = std::ranges::max(parts_ | std::views::transform(&Part::values)) * value_bytes_;
    staging_ = std::make_unique<HostArray<std::byte>>(largest);
    if (parts_.size() > 1 && !hold_input(scheduler, total_bytes)) passing_ = scheduler.allocate<std::byte>(largest);
  }

  void open(std::int64_t index) override {
    Part& part = parts_[index];
    if (passing_.size() > 0) {
      if (&part != open_) scheduler_.upload(passing_, pack(part));
    } else if (part.pixels.size() == 0) {
      part.pixels = scheduler_.upload(pack(part));
    }
    open_ = &part;
  }

  Rows read(std::int64_t first, int count) override {
    cut(nullptr, first, count, batch_.data());
    return rows_.part(0, count);
  }

  void pick(const std::int64_t* indices, int count, void* out) override { cut(indices, 0, count, out); }

 private:
  struct StripPlace {
    std::int64_t image;
    std::int64_t top;
  };

  struct Part {
    std::int64_t first_strip = 0;
    int strips = 0;
    std::int64_t values = 0;
    Buffer<std::byte> pixels;
  };

  /// Returns the number of values in all the strips.
  std::int64_t divide_images() {
    const PatchShape shape = patches_.shape;
    std::int64_t values = 0;
    for (std::int64_t image = 0; image < std::ssize(patches_.images); ++image) {
      const Size grid = patches_.grid(image);
      const int line_values = patches_.images[image].size.width * shape.channels;
      // Strips overlap by nearly a patch, so they are several patches high.
      const std::int64_t lines = std::max<std::int64_t>(kStripBytes / line_values / shape.frames, 4 * shape.side);
      const std::int64_t most_rows = ceil_div<std::int64_t>(lines, patches_.stride);
      for (std::int64_t row = 0; row < grid.height; row += most_rows) {
        const std::int64_t rows = std::min(most_rows, grid.height - row);
        const std::int64_t frame_values = ((rows - 1) * patches_.stride + shape.side) * line_values;
        strips_.push_back({count_, 0, frame_values, line_values, grid.width});
        places_.push_back({image, row * patches_.stride});
        count_ += rows * grid.width;
        values += frame_values * shape.frames;
      }
    }
    return values;
  }

  void group_strips(std::int64_t part_values) {
    for (auto [index, strip] : std::views::enumerate(strips_)) {
      const std::int64_t values = strip.frame_values * patches_.shape.frames;
      if (parts_.empty() || parts_.back().values + values > part_values) {
        parts_.push_back({.first_strip = index});
        part_starts.push_back(strip.first_patch);
      }
      strip.offset = parts_.back().values;
      parts_.back().values += values;
      ++parts_.back().strips;
    }
    part_starts.push_back(count_);
  }

  /// Loads a part's images side by side. Those that the last part shares with it are not loaded again.
  std::span<const std::byte> pack(const Part& part) {
    std::map<std::int64_t, std::vector<std::pair<std::int64_t, int>>> uses;
    for (std::int64_t strip = part.first_strip; strip < part.first_strip + part.strips; ++strip) {
      for (int frame = 0; frame < patches_.shape.frames; ++frame) {
        uses[places_[strip].image + frame].emplace_back(strip, frame);
      }
    }
    std::erase_if(loaded_, [&](const auto& entry) { return !uses.contains(entry.first); });
    const auto images = std::ranges::to<std::vector>(std::views::keys(uses));
    for (const std::int64_t image : images) loaded_[image];
    const std::int64_t last_start = places_[part.first_strip + part.strips - 1].image;
    scheduler_.workers().for_each_range(std::ssize(images), 1, [&](std::int64_t index, std::int64_t /*end*/) {
      const std::int64_t image = images[index];
      std::shared_ptr<const void>& pixels = loaded_.at(image);
      if (!pixels) pixels = patches_.load(image);
      for (const auto& [strip, frame] : uses.at(image)) copy_strip(pixels.get(), strip, frame);
      if (image < last_start || &part == &parts_.back()) pixels.reset();
    });
    return {staging_->data(), static_cast<std::size_t>(part.values * value_bytes_)};
  }

  void copy_strip(const void* pixels, std::int64_t index, int frame) const {
    const Strip& strip = strips_[index];
    const ImageInfo& image = patches_.images[places_[index].image + frame];
    const auto convert = [&]<class From, class To>(From, To) {
      convert_pixels(static_cast<const From*>(pixels) + places_[index].top * image.size.width * image.format.channels,
                     image.format.channels,
                     reinterpret_cast<To*>(staging_->data()) + strip.offset + frame * strip.frame_values,
                     patches_.shape.channels, strip.frame_values / patches_.shape.channels);
    };
    if (value_bytes_ == 1) {
      convert(std::uint8_t{}, std::uint8_t{});
    } else if (image.format.bits == 8) {
      convert(std::uint8_t{}, std::uint16_t{});
    } else {
      convert(std::uint16_t{}, std::uint16_t{});
    }
  }

  void cut(const std::int64_t* indices, std::int64_t first, int count, void* out) {
    scheduler_.enqueue(CutPatches{.pixels = passing_.size() > 0 ? passing_.data() : open_->pixels.data(),
                                  .sixteen_bits = value_bytes_ == 2,
                                  .strips = device_strips_.data() + open_->first_strip,
                                  .strip_count = open_->strips,
                                  .shape = patches_.shape,
                                  .stride = patches_.stride,
                                  .patches = indices,
                                  .first = first,
                                  .count = count,
                                  .out = out});
  }

  Scheduler& scheduler_;
  const ImagePatches& patches_;
  Rows rows_;
  int value_bytes_;
  std::int64_t count_ = 0;
  std::vector<Strip> strips_;
  std::vector<StripPlace> places_;
  std::vector<Part> parts_;
  const Part* open_ = nullptr;
  std::map<std::int64_t, std::shared_ptr<const void>> loaded_;
  std::unique_ptr<HostArray<std::byte>> staging_;
  Buffer<std::byte> batch_;
  Buffer<Strip> device_strips_;
  Buffer<std::byte> passing_;  ///< The open part, if the parts do not stay on the device.
};

}  // namespace

RowType row_type_of(const ImagePatches& patches) {
  const bool deep = std::ranges::any_of(patches.images, [](const ImageInfo& image) { return image.format.bits == 16; });
  return deep ? RowType::kFloat : RowType::kByte;
}

std::unique_ptr<RowSource> open_source(Scheduler& scheduler, const ImagePatches& patches, int batch_rows) {
  return std::make_unique<PatchSource>(scheduler, patches, batch_rows);
}

}  // namespace julesz
