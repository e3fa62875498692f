// The steps from rows of pixels to their lengths, on the device.
#pragma once

#include "pursuit/code.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

struct HeldDictionary {
  HeldDictionary(Scheduler& scheduler, SharedDictionary dictionary);

  SharedDictionary host;
  Buffer<const std::int16_t> bases;
  Buffer<const Contrasts> contrasts;
  Buffer<const int> starts;
  Buffer<const std::int8_t> coarse_bases;
};

/// Codes that have one dictionary.
struct HeldCodes {
  HeldCodes(Scheduler& scheduler, std::span<const Code> codes);

  Buffer<std::int16_t> weights;
  Buffer<int> bases;
};

struct Transformed {
  int count = 0;
  std::int64_t room = 0;  ///< The patches that its buffers, and those counted from it, can hold.
  Buffer<std::int16_t> terms;
  Buffer<std::int16_t> coarse;
};

/// Patches as one dictionary leaves them.
struct Counted {
  Buffer<std::int16_t> memory;
  Buffer<Fit> fits;  ///< Empty for a texture.
  BinCounts counts;
};

class Coder {
 public:
  /// `bands` must outlive it. Pixel values are multiplied by `scale`.
  Coder(Scheduler& scheduler, const Bands& bands, int channels, float scale);

  /// On the device, for each patch.
  static std::int64_t transformed_bytes(const Bands& bands);
  static std::int64_t counted_bytes(const Bands& bands);

  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }
  [[nodiscard]] const Bands& bands() const { return bands_; }

  /// The pool reuses only buffers of equal size, so give every batch of a pass the same `room`.
  [[nodiscard]] Transformed transform(const Rows& rows, std::int64_t room) const;
  /// Of the first `count` patches.
  [[nodiscard]] Counted count(const Transformed& patches, int count, const HeldDictionary& dictionary) const;
  /// Writes a row of `counts.count` lengths for each code.
  void measure(const BinCounts& counts, const HeldCodes& codes, int* lengths) const;

 private:
  Scheduler& scheduler_;
  const Bands& bands_;
  int channels_;
  float scale_;
  Buffer<float> cosines_;
  Buffer<std::int16_t> order_;
  Buffer<int> temporal_cosines_;
};

}  // namespace julesz
