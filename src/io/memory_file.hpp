#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace julesz {

/// For encoders that go back to fill in offsets.
struct MemoryFile {
  std::vector<std::uint8_t>& bytes;
  std::size_t position = 0;

  void write(const void* data, std::size_t count) {
    bytes.resize(std::max(bytes.size(), position + count));
    std::copy_n(static_cast<const std::uint8_t*>(data), count, bytes.data() + position);
    position += count;
  }
};

}  // namespace julesz
