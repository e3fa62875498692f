#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>

#include "julesz/image_io.hpp"

namespace julesz {

using Append = std::function<void(std::span<const std::byte>)>;

/// `write_file` for contents that are never in memory at once: `produce` appends each piece in turn.
void write_in_pieces(const std::filesystem::path& path, const std::function<void(const Append&)>& produce,
                     const std::atomic<bool>* cancel);

}  // namespace julesz
