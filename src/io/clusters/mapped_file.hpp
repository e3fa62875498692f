#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "io/clusters/file_stamp.hpp"

namespace julesz {

struct GuardedRange;

/// A whole file in memory, to read. If the file shrinks or its disk fails, it reads as zeros where a plain mapping
/// would end the process, and `check_unchanged` throws.
class MappedFile {
 public:
  /// Throws InvalidArgument or OutOfMemory.
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Throws InvalidArgument.
  void check_unchanged() const;

  /// Gives the pages of `part` back to the system. They can still be read.
  void release(std::span<const std::byte> part) const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  FileStamp stamp_;
  std::span<std::byte> bytes_;
  GuardedRange* guard_;
};

}  // namespace julesz
