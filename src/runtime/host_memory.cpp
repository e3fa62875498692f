#include "runtime/host_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string_view>

namespace julesz {
namespace {

constexpr std::int64_t kCacheLine = 64;
constexpr std::int64_t kHugePage = 2 << 20;

/// The number after `key` in a file of "key number" lines.
std::optional<std::int64_t> read_entry(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  std::string name;
  for (std::int64_t value = 0; file >> name >> value; file.ignore(std::numeric_limits<int>::max(), '\n')) {
    if (name == key) return value;
  }
  return std::nullopt;
}

/// The least room left in this process's control group and its parents. Their file cache can be reclaimed.
std::int64_t control_group_room() {
  std::int64_t room = std::numeric_limits<std::int64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      const std::filesystem::path folder = "/sys/fs/cgroup" / group;
      if (std::int64_t limit = 0; std::ifstream(folder / "memory.max") >> limit) {
        room = std::min(room, limit - read_entry(folder / "memory.stat", "anon").value_or(0));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return std::max<std::int64_t>(room, 0);
}

}  // namespace

void* allocate_host(std::int64_t bytes) {
  const std::int64_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  const std::int64_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* block = std::aligned_alloc(alignment, rounded);
  // Faulting a large image in 4 KiB at a time costs as much as computing it.
  if (block != nullptr && alignment == kHugePage) madvise(block, rounded, MADV_HUGEPAGE);
  return block;
}

std::int64_t installed_host_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::int64_t available_host_memory() {
  const std::optional<std::int64_t> kibibytes = read_entry("/proc/meminfo", "MemAvailable:");
  return std::min(kibibytes ? *kibibytes * 1024 : installed_host_memory(), control_group_room());
}

std::string describe_bytes(std::int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  for (; amount >= 1024; amount /= 1024) prefixes.remove_prefix(1);
  return fmt::format("{:.1f} {}iB", amount, prefixes.front());
}

}  // namespace julesz
