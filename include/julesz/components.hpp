#pragma once

#include <cstdint>
#include <span>

#include "julesz/context.hpp"
#include "julesz/image.hpp"

namespace julesz {

enum class Edges : std::uint8_t {
  kPeriodic,  ///< A torus. A side of one site has no bonds along it.
  kOpen,
};

/// A site's bonds are the sum of these. Those that would cross an open edge are ignored.
inline constexpr std::uint8_t kBondRight = 1;
inline constexpr std::uint8_t kBondDown = 2;

/// Labels are 32 bits.
inline constexpr std::int64_t kMaxComponentSites = std::int64_t{1} << 32;

/// Labels each site of a grid with the least index, y * width + x, among the sites that bonds join it to.
/// `bonds` and `labels` have an entry for each site, row by row. Returns the device's time, without transfers.
/// Throws InvalidArgument, OutOfMemory, Cancelled or DeviceError.
Seconds label_components(Context& context, Size size, Edges edges, std::span<const std::uint8_t> bonds,
                         std::span<std::uint32_t> labels);

}  // namespace julesz
