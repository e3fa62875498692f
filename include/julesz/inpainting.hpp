#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/context.hpp"
#include "julesz/material.hpp"

namespace julesz {

struct InpaintingOptions {
  std::uint64_t seed = 0;  ///< Equal seeds give equal pixels on every device and at any thread count.
  /// Whether opposite edges are to meet. The rim is then made anew as well.
  bool tile = false;
  int rim = 0;                   ///< Its width in pixels; 0 means an eighth of the shorter side.
  bool find_rows = true;         ///< Whether to look for regular rows, and carry them through.
  std::vector<MapOptions> maps;  ///< For the first maps, in order.
};

struct InpaintingSummary {
  Seconds elapsed{};         ///< The whole call.
  Seconds device_elapsed{};  ///< From the device's first operation to its last.
  std::int64_t filled = 0;   ///< Pixels of the hole and the rim.
  int levels = 0;            ///< Depth of the pyramid, which follows the hole's thickness.
  std::vector<Rhythm> rows;  ///< Those that were carried through.
};

/// Copies `image`'s maps to `filled`, and makes the pixels that `hole` marks from the rest. Those pixels are never
/// read. `hole` is a mask as in `Exemplar`, and may be absent with `tile`. `filled` has the maps' sizes and formats,
/// in host memory, and may be the maps themselves. Throws InvalidArgument, OutOfMemory, Cancelled or DeviceError.
InpaintingSummary inpaint(Context& context, const Exemplar& image, const ImageView& hole,
                          std::span<const MutableImageView> filled, const InpaintingOptions& options = {});

}  // namespace julesz
