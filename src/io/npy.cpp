#include "julesz/npy.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "io/file_errors.hpp"
#include "io/npy_header.hpp"
#include "io/npy_values.hpp"
#include "io/write_file.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kValuesPerPiece = 1 << 16;

template <class T>
constexpr char kKind = std::is_integral_v<T> ? 'i' : 'f';

/// A double holds every value of every type exactly, but for the largest integers, which are refused.
void widen(const NpyHeader& header, const std::byte* bytes, std::span<double> values) {
  with_npy_values(header, bytes, [&](auto stored_at) {
    for (std::int64_t index = 0; index < std::ssize(values); ++index) {
      const auto stored = stored_at(index);
      values[index] = static_cast<double>(stored);
      if (std::is_integral_v<decltype(stored)> && sizeof(stored) == 8 && std::abs(values[index]) >= 0x1p53) {
        throw InvalidArgument(fmt::format("it holds {}, which is out of range", stored));
      }
    }
  });
}

/// Why `value` cannot become a `T`, or null if it can.
template <class T>
const char* objection(double value, [[maybe_unused]] bool is_integer) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    if (value < Limits::lowest() || value > Limits::max()) return "is out of the range of int32";
    if (std::isnan(value) || static_cast<T>(value) != value) return "is not a whole number";
  } else if (std::is_same_v<T, float> && std::abs(value) > 0x1p24 && !std::isinf(value)) {
    if (std::abs(value) > Limits::max()) return "overflows float32";
    if (static_cast<T>(value) != value && is_integer) {
      return "float32 would change; save it as floats to accept that, or use integers throughout";
    }
  }
  return nullptr;
}

/// Follows the values of a file to their places in C order.
class Places {
 public:
  explicit Places(const NpyHeader& header) {
    std::int64_t stride = header.count;
    for (const std::int64_t side : header.fortran_order ? header.shape : Shape{header.count}) {
      axes_.push_back({side, stride /= std::max<std::int64_t>(side, 1)});
    }
  }

  std::int64_t next() {
    const std::int64_t place = place_;
    for (Axis& axis : axes_) {
      place_ += axis.stride;
      if (++axis.index < axis.side) break;
      place_ -= axis.stride * axis.side;
      axis.index = 0;
    }
    return place;
  }

 private:
  struct Axis {
    std::int64_t side;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;
  std::int64_t place_ = 0;
};

template <class T>
void read_values(const fs::path& path, const NpyHeader& header, const NpyReadOptions& options, T* values) {
  const bool as_stored =
      header.kind == kKind<T> && header.value_bytes == sizeof(T) && !header.swapped && !header.fortran_order;
  const bool marks_infinity = options.infinity && header.kind != 'f' && !std::is_integral_v<T>;
  const double infinity = marks_infinity ? *options.infinity : HUGE_VAL;
  std::vector<char> bytes(as_stored ? 0 : kValuesPerPiece * header.value_bytes);
  std::vector<double> wide;
  Places places(header);
  std::ifstream file(path, std::ios::binary);
  file.seekg(header.data_offset);
  for (std::int64_t begin = 0; begin < header.count; begin += kValuesPerPiece) {
    if (options.cancel != nullptr && *options.cancel) throw Cancelled();
    const std::int64_t count = std::min(header.count - begin, kValuesPerPiece);
    if (!file.read(as_stored ? reinterpret_cast<char*>(values + begin) : bytes.data(), count * header.value_bytes)) {
      throw InvalidArgument("reading stopped early");
    }
    if (as_stored) continue;
    wide.resize(count);
    widen(header, std::as_bytes(std::span(bytes)).data(), wide);
    for (const double stored : wide) {
      const double value = stored == infinity ? HUGE_VAL : stored;
      const std::int64_t place = places.next();
      if (const char* reason = objection<T>(value, header.kind != 'f')) {
        throw InvalidArgument(fmt::format("it holds {} at flat index {}, which {}", value, place, reason));
      }
      values[place] = static_cast<T>(value);
    }
  }
}

}  // namespace

template <class T>
Array<T> read_npy(const fs::path& path, const NpyReadOptions& options) {
  const NpyHeader header = read_npy_header(path);
  const std::int64_t needed = header.count * std::int64_t{sizeof(T)};
  if (const std::int64_t available = available_host_memory(); needed > available) {
    throw OutOfMemory(cannot_read(path, fmt::format("not enough memory: it needs {}, and {} is available",
                                                    describe_bytes(needed), describe_bytes(available))));
  }
  const auto owner = std::make_shared<HostArray<T>>(std::max<std::int64_t>(header.count, 1));
  try {
    read_values(path, header, options, owner->data());
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(cannot_read(path, error.what()));
  }
  return {header.shape, std::span(owner->data(), header.count), owner};
}

template <class T>
void write_npy(const fs::path& path, std::span<const T> values, const Shape& shape, const std::atomic<bool>* cancel) {
  const std::string header = format_npy_header(kKind<T>, sizeof(T), shape, std::ssize(values));
  const auto produce = [&](const Append& append) {
    append(std::as_bytes(std::span(header)));
    append(std::as_bytes(values));
  };
  write_in_pieces(path, produce, cancel);
}

template Array<std::int32_t> read_npy(const fs::path&, const NpyReadOptions&);
template Array<float> read_npy(const fs::path&, const NpyReadOptions&);
template Array<double> read_npy(const fs::path&, const NpyReadOptions&);
template void write_npy(const fs::path&, std::span<const std::int32_t>, const Shape&, const std::atomic<bool>*);
template void write_npy(const fs::path&, std::span<const float>, const Shape&, const std::atomic<bool>*);
template void write_npy(const fs::path&, std::span<const double>, const Shape&, const std::atomic<bool>*);

}  // namespace julesz
