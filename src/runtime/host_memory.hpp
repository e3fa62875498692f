#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "julesz/errors.hpp"

namespace julesz {

/// Aligned for any vector; large blocks get huge pages. Returns null on failure. Release with `std::free`.
void* allocate_host(std::int64_t bytes);

std::int64_t installed_host_memory();

/// What this process may still take, within the machine's and its container's limits.
std::int64_t available_host_memory();

/// For messages, as in "1.5 GiB".
std::string describe_bytes(std::int64_t bytes);

/// A large array of plain values from `allocate_host`. They start undefined, so no page is touched early.
template <class T>
class HostArray {
 public:
  /// Throws OutOfMemory.
  explicit HostArray(std::int64_t size) : size_(size) {
    const std::int64_t bytes = size * std::int64_t{sizeof(T)};
    values_.reset(static_cast<T*>(allocate_host(bytes)));
    if (!values_) throw OutOfMemory("not enough memory: the host refused a further " + describe_bytes(bytes));
  }

  [[nodiscard]] T* data() const { return values_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T, void (*)(void*)> values_{nullptr, std::free};
  std::size_t size_;
};

}  // namespace julesz
