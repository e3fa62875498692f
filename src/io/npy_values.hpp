#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "julesz/npy.hpp"

namespace julesz {

/// Without a branch, so that loops over it vectorise.
inline float from_half(std::uint16_t bits) {
  const std::uint32_t magnitude = (bits & 0x7fffU) << 13;
  const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
  const std::uint32_t not_finite = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return std::bit_cast<float>(finite | not_finite | (bits & 0x8000U) << 16);
}

/// Calls `use` with a function from an index to the number stored there, in a type that holds it exactly.
void with_npy_values(const NpyHeader& header, const std::byte* bytes, const auto& use) {
  const auto read_as = [&]<class Bits>(Bits, auto decode) {
    const auto bits_at = [bytes](std::int64_t index) {
      Bits bits;
      std::memcpy(&bits, bytes + index * std::int64_t{sizeof(Bits)}, sizeof(Bits));
      return bits;
    };
    if constexpr (sizeof(Bits) > 1) {
      if (header.swapped) return use([=](std::int64_t index) { return decode(std::byteswap(bits_at(index))); });
    }
    use([=](std::int64_t index) { return decode(bits_at(index)); });
  };
  const auto integers = [&]<class Bits>(Bits zero) {
    if (header.kind == 'u') return read_as(zero, [](Bits bits) { return bits; });
    read_as(zero, [](Bits bits) { return static_cast<std::make_signed_t<Bits>>(bits); });
  };
  const int size = header.value_bytes;
  if (header.kind == 'b') return read_as(std::uint8_t{}, [](std::uint8_t bits) -> std::uint8_t { return bits != 0; });
  if (header.kind == 'f') {
    if (size == 2) return read_as(std::uint16_t{}, [](std::uint16_t bits) { return from_half(bits); });
    if (size == 4) return read_as(std::uint32_t{}, [](std::uint32_t bits) { return std::bit_cast<float>(bits); });
    return read_as(std::uint64_t{}, [](std::uint64_t bits) { return std::bit_cast<double>(bits); });
  }
  if (size <= 2) return size == 1 ? integers(std::uint8_t{}) : integers(std::uint16_t{});
  return size == 4 ? integers(std::uint32_t{}) : integers(std::uint64_t{});
}

}  // namespace julesz
