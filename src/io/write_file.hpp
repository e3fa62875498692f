#pragma once

#include <filesystem>

namespace julesz {

/// Throws InvalidArgument if `write_file` could not start on `path`.
void check_replaceable(const std::filesystem::path& path);

}  // namespace julesz
