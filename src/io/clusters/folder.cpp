#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "io/clusters/file_names.hpp"
#include "io/clusters/file_stamp.hpp"
#include "io/clusters/model_file.hpp"
#include "io/write_file.hpp"
#include "julesz/image_io.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

/// The folders that must be made for `folder` to exist, outermost first.
std::vector<fs::path> missing_folders(const fs::path& folder) {
  if (folder.empty()) throw InvalidArgument("the output folder has no name");
  std::vector<fs::path> missing;
  std::error_code error;
  fs::path path = folder;
  for (; !path.empty() && fs::symlink_status(path, error).type() == fs::file_type::not_found;
       path = path.parent_path()) {
    if (path.has_filename()) missing.insert(missing.begin(), path);
  }
  if (!path.empty() && !fs::is_directory(path, error)) {
    throw InvalidArgument(cannot_write(folder, error ? error.message() : "'" + path.native() + "' is not a folder"));
  }
  return missing;
}

/// Makes a folder and its parents, and removes those of them that stay empty. Another run waits for its turn.
class OpenFolder {
 public:
  explicit OpenFolder(const fs::path& folder) : made_(missing_folders(folder)) {
    if (std::error_code error; fs::create_directories(folder, error), error) {
      remove_empty();
      throw InvalidArgument(cannot_write(folder, error.message()));
    }
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(descriptor_, LOCK_EX);  // Some file systems have no locks, which is not worth failing for.
  }

  ~OpenFolder() {
    remove_empty();
    close(descriptor_);
  }

  OpenFolder(const OpenFolder&) = delete;
  OpenFolder& operator=(const OpenFolder&) = delete;

 private:
  void remove_empty() const {
    for (const fs::path& path : made_ | std::views::reverse) rmdir(path.c_str());
  }

  std::vector<fs::path> made_;
  int descriptor_ = -1;
};

/// A name such as labels.npy or index.html may well be the user's own.
void check_from_earlier_run(const fs::path& path, std::span<const std::string> earlier) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || std::ranges::contains(earlier, path.filename().native())) return;
  throw InvalidArgument(cannot_write(path, "it is not from an earlier run; move it, or choose another output folder"));
}

}  // namespace

void check_cluster_folder(const fs::path& folder, std::span<const fs::path> inputs) {
  const std::vector<fs::path> missing = missing_folders(folder);
  check_replaceable(missing.empty() ? folder / kModelFile : missing.front());
  const std::vector<std::string> earlier = saved_file_names(folder);
  std::map<FileIdentity, fs::path> outputs;
  for (const std::string& name : cluster_file_names()) {
    const fs::path path = folder / name;
    if (std::error_code ignored; !fs::exists(fs::symlink_status(path, ignored))) continue;
    check_replaceable(path);
    check_from_earlier_run(path, earlier);
    if (const auto identity = identity_of(path)) outputs.emplace(*identity, path);
  }
  if (outputs.empty()) return;
  for (const fs::path& input : inputs) {
    if (const auto identity = identity_of(input); identity && outputs.contains(*identity)) {
      throw InvalidArgument(cannot_write(outputs.at(*identity), "it is an input file; choose another output folder"));
    }
  }
}

void write_clusters(const fs::path& folder, std::span<const RenderedFile> files, const std::atomic<bool>* cancel) {
  const OpenFolder opened(folder);
  const std::vector<std::string> earlier = saved_file_names(folder);
  std::vector<FileParts> parts;
  for (const RenderedFile& file : files) {
    check_from_earlier_run(folder / file.name, earlier);
    parts.push_back({folder / file.name, {std::as_bytes(std::span(file.bytes)), file.borrowed}});
  }
  std::vector<fs::path> stale;
  for (const std::string& name : cluster_file_names()) {
    if (std::ranges::contains(earlier, name) && !std::ranges::contains(files, name, &RenderedFile::name)) {
      stale.push_back(folder / name);
    }
  }
  write_together(parts, stale, cancel);
}

}  // namespace julesz
