#pragma once

#include <cstdint>
#include <string>

namespace julesz {

/// Aligned for any vector; large blocks get huge pages. Returns null on failure. Release with `std::free`.
void* allocate_host(std::int64_t bytes);

std::int64_t installed_host_memory();

/// What this process may still take, within the machine's and its container's limits.
std::int64_t available_host_memory();

/// For messages, as in "1.5 GiB".
std::string describe_bytes(std::int64_t bytes);

}  // namespace julesz
