#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

#include "io/file_errors.hpp"
#include "julesz/errors.hpp"

namespace julesz {

/// The same for every path to a file.
using FileIdentity = std::pair<dev_t, ino_t>;

inline std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return FileIdentity{status.st_dev, status.st_ino};
}

/// Changes when a file is written to. A missing file's is all zeros.
struct FileStamp {
  std::int64_t bytes = 0;
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;

  static FileStamp of(const struct stat& status) {
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  static FileStamp of(const std::filesystem::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 ? of(status) : FileStamp{};
  }

  bool operator==(const FileStamp&) const = default;
};

[[noreturn]] inline void throw_changed(const std::filesystem::path& path) {
  throw InvalidArgument(cannot_read(path, "it changed while it was in use"));
}

}  // namespace julesz
