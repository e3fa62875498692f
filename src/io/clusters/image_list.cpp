#include <algorithm>
#include <array>
#include <set>

#include "io/clusters/file_stamp.hpp"
#include "io/clusters/model_file.hpp"
#include "io/extension.hpp"
#include "io/file_errors.hpp"
#include "julesz/errors.hpp"
#include "julesz/point_files.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

/// Formats that cannot be read are here too, so that they are reported and do not just go missing.
bool looks_like_image(const fs::path& path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".png", ".jpg", ".jpeg", ".jpe",  ".jfif", ".tif",  ".tiff", ".pgm", ".ppm", ".pnm",
       ".pbm", ".bmp", ".gif",  ".webp", ".heic", ".heif", ".avif", ".jp2", ".jxl", ".exr"});
  return std::ranges::contains(kExtensions, lower_case_extension(path));
}

/// Sorts as people do: by letters in either case, and by the values of numbers.
std::string natural_key(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  std::string key;
  while (!name.empty()) {
    std::string_view number = name.substr(0, name.find_first_not_of(kDigits));
    if (number.empty()) key += static_cast<char>(std::tolower(static_cast<unsigned char>(name.front())));
    name.remove_prefix(std::max<std::size_t>(number.size(), 1));
    if (number.empty()) continue;
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
    key += {'0', static_cast<char>(number.size())};
    key += number;
  }
  return key;
}

class Walk {
 public:
  Walk(ImageList& list, const fs::path& excluded, const std::atomic<bool>* cancel) : list_(list), cancel_(cancel) {
    if (const auto identity = identity_of(excluded)) entered_.insert(*identity);
  }

  void enter(const fs::path& folder) {
    if (const auto identity = identity_of(folder); identity && !entered_.insert(*identity).second) return;
    struct Entry {
      std::string key;
      fs::path path;
      bool is_folder;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != std::default_sentinel; entry.increment(error)) {
      if (cancel_ != nullptr && *cancel_) throw Cancelled();
      const std::string name = entry->path().filename();
      if (name.starts_with('.')) continue;
      std::error_code ignored;
      const bool is_folder = entry->is_directory(ignored);
      if (is_folder || looks_like_image(name)) entries.push_back({natural_key(name), entry->path(), is_folder});
    }
    if (error) list_.broken.push_back({folder, cannot_read(folder, error.message())});
    std::ranges::sort(entries, {}, [](const Entry& entry) { return std::tie(entry.key, entry.path.native()); });
    for (Entry& entry : entries) {
      if (!entry.is_folder) {
        list_.paths.push_back(std::move(entry.path));
      } else if (saved_file_names(entry.path).empty()) {
        enter(entry.path);
      }
    }
  }

 private:
  ImageList& list_;
  const std::atomic<bool>* cancel_;
  std::set<FileIdentity> entered_;
};

}  // namespace

ImageList list_images(std::span<const fs::path> inputs, const fs::path& excluded, const std::atomic<bool>* cancel) {
  ImageList list;
  for (const fs::path& input : inputs) {
    std::error_code error;
    if (!fs::exists(fs::symlink_status(input, error))) throw InvalidArgument(cannot_read(input, error.message()));
    if (fs::is_directory(input, error)) {
      Walk(list, excluded, cancel).enter(input);
    } else {
      list.paths.push_back(input);
    }
  }
  return list;
}

}  // namespace julesz
