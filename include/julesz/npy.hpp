// NumPy's .npy files, in the library julesz::io.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace julesz {

using Shape = std::vector<std::int64_t>;

/// As NumPy prints it, such as "(3, 4)".
std::string describe_shape(const Shape& shape);

/// Owned values, with the last index changing fastest.
template <class T>
struct Array {
  Shape shape;
  std::span<T> values;
  std::shared_ptr<void> owner;  ///< Copies share their values.
};

struct NpyHeader {
  Shape shape;
  std::int64_t count = 0;  ///< Of values.
  char kind = 0;           ///< 'b' for bool, 'i' or 'u' for integers, and 'f' for floats.
  int value_bytes = 0;
  bool swapped = false;  ///< The byte order is not the machine's.
  bool fortran_order = false;
  std::int64_t data_offset = 0;
};

/// Takes versions 1 to 3, with bools, integers of 8 to 64 bits or floats of 16 to 64, in any order. Throws
/// InvalidArgument, naming the file and the cause, unless the file is exactly as long as its header says.
NpyHeader read_npy_header(const std::filesystem::path& path);

struct NpyReadOptions {
  /// In a file of integers read as floats, this value becomes infinity.
  std::optional<std::int32_t> infinity;
  const std::atomic<bool>* cancel = nullptr;
};

/// Reads as std::int32_t, float or double. A double may be rounded to a float; a value that would change in any other
/// way is refused. Throws InvalidArgument, naming the file and the cause; OutOfMemory; or Cancelled.
template <class T>
Array<T> read_npy(const std::filesystem::path& path, const NpyReadOptions& options = {});

/// Writes std::int32_t, float or double, as `write_file` does.
template <class T>
void write_npy(const std::filesystem::path& path, std::span<const T> values, const Shape& shape,
               const std::atomic<bool>* cancel = nullptr);

}  // namespace julesz
