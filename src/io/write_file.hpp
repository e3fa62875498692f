#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

namespace julesz {

using Append = std::function<void(std::span<const std::byte>)>;

/// `write_file` for contents that are never in memory at once: `produce` appends each piece in turn.
void write_in_pieces(const std::filesystem::path& path, const std::function<void(const Append&)>& produce,
                     const std::atomic<bool>* cancel);

struct FileParts {
  std::filesystem::path path;
  std::vector<std::span<const std::byte>> parts;
};

/// Replaces all of `files` and removes `stale`, or changes nothing. Even if the process is killed, no new file appears
/// beside an old one, and the first file is the last to go and the first to come.
void write_together(std::span<const FileParts> files, std::span<const std::filesystem::path> stale,
                    const std::atomic<bool>* cancel);

}  // namespace julesz
