#pragma once

#include <cstdint>
#include <optional>

#include "runtime/host_memory.hpp"

namespace julesz {

/// How much decoded input to keep. The default leaves room for labels, the engine and other programs.
inline std::int64_t bytes_to_keep(std::optional<std::int64_t> asked) {
  return asked ? *asked : available_host_memory() / 4;
}

}  // namespace julesz
