#include "io/write_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <random>
#include <ranges>
#include <utility>

#include "io/file_errors.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesBetweenCancelChecks = 16 << 20;

/// The file that writing to `path` would replace or create, at the end of any symbolic links.
fs::path find_target(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InvalidArgument(cannot_write(path, error.message()));
  if (fs::is_directory(status)) throw InvalidArgument(cannot_write(path, "it is a directory"));
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status)) throw InvalidArgument(cannot_write(path, "it is not a regular file"));
    // Renaming over a read-only file would succeed.
    if (eaccess(path.c_str(), W_OK) != 0) throw InvalidArgument(cannot_write(path, std::strerror(errno)));
  }
  fs::path target = path;
  while (fs::is_symlink(target, error)) target = target.parent_path() / fs::read_symlink(target);
  if (target.has_parent_path() && !fs::is_directory(target.parent_path(), error)) {
    throw InvalidArgument(cannot_write(path, fmt::format("there is no folder '{}'", target.parent_path().native())));
  }
  return target;
}

fs::path hidden_name_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".julesz-{:08x}", std::random_device{}());
}

void throw_if_cancelled(const std::atomic<bool>* cancel) {
  if (cancel != nullptr && *cancel) throw Cancelled();
}

/// A new file beside the target. It takes the target's place on `commit`, and is otherwise removed.
class Draft {
 public:
  explicit Draft(const fs::path& path)
      : path_(path),
        target_(find_target(path)),
        draft_(hidden_name_beside(target_)),
        descriptor_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) throw InvalidArgument(cannot_write(path_, std::strerror(errno)));
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      // Only root may give a file away, and some file systems have no permissions; neither is worth failing for.
      std::ignore = fchown(descriptor_, old.st_uid, old.st_gid);
      fchmod(descriptor_, old.st_mode & ACCESSPERMS);
    }
  }

  ~Draft() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const fs::path& target() const { return target_; }

  void append(std::span<const std::byte> bytes, const std::atomic<bool>* cancel) {
    while (!bytes.empty()) {
      throw_if_cancelled(cancel);
      const ssize_t written = write(descriptor_, bytes.data(), std::min(bytes.size(), kBytesBetweenCancelChecks));
      check(written >= 0 || errno == EINTR);
      bytes = bytes.subspan(std::max<ssize_t>(written, 0));
    }
  }

  /// Lets the disk work while other files are written.
  void start_flush() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

  void flush() {
    check(fsync(descriptor_) == 0);
    check(close(std::exchange(descriptor_, -1)) == 0);
  }

  void commit() {
    check(rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) throw Error(cannot_write(path_, std::strerror(errno)));
  }

  fs::path path_;
  fs::path target_;
  fs::path draft_;
  int descriptor_;
};

}  // namespace

void check_replaceable(const fs::path& path) { const Draft trial(path); }

void write_in_pieces(const fs::path& path, const std::function<void(const Append&)>& produce,
                     const std::atomic<bool>* cancel) {
  Draft draft(path);
  produce([&](std::span<const std::byte> bytes) { draft.append(bytes, cancel); });
  draft.flush();
  throw_if_cancelled(cancel);
  draft.commit();
}

void write_together(std::span<const FileParts> files, std::span<const fs::path> stale,
                    const std::atomic<bool>* cancel) {
  std::deque<Draft> drafts;
  for (const FileParts& file : files) {
    Draft& draft = drafts.emplace_back(file.path);
    for (const std::span<const std::byte> part : file.parts) draft.append(part, cancel);
    draft.start_flush();
  }
  for (Draft& draft : drafts) draft.flush();
  throw_if_cancelled(cancel);

  std::vector<std::pair<fs::path, fs::path>> set_aside;
  const auto put_aside = [&](const fs::path& path) {
    const fs::path hidden = hidden_name_beside(path);
    if (rename(path.c_str(), hidden.c_str()) == 0) {
      set_aside.emplace_back(hidden, path);
    } else if (errno != ENOENT) {
      throw Error(cannot_write(path, std::strerror(errno)));
    }
  };
  std::size_t committed = 0;
  try {
    for (const fs::path& path : stale) put_aside(path);
    for (const Draft& draft : drafts | std::views::reverse) put_aside(draft.target());
    for (; committed < drafts.size(); ++committed) drafts[committed].commit();
  } catch (...) {
    while (committed > 0) unlink(drafts[--committed].target().c_str());
    for (const auto& [hidden, path] : set_aside | std::views::reverse) rename(hidden.c_str(), path.c_str());
    throw;
  }
  for (const auto& [hidden, path] : set_aside) unlink(hidden.c_str());
}

void write_file(const fs::path& path, std::span<const std::uint8_t> bytes, const std::atomic<bool>* cancel) {
  write_in_pieces(path, [&](const Append& append) { append(std::as_bytes(bytes)); }, cancel);
}

}  // namespace julesz
