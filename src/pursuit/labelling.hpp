#pragma once

#include "patches/feed.hpp"
#include "pursuit/coder.hpp"

namespace julesz {

struct ChosenCodes {
  std::vector<std::int32_t> labels;  ///< Each patch's place among the codes.
  std::vector<CodeTotals> totals;
  double inertia = 0;
};

/// What `label_all` holds on the device for each row of a batch.
std::int64_t labelling_bytes(const Bands& bands, int codes);

/// The one pass over all patches, which is what is left of the job once `share` is done. `centres` has a row for each
/// code, or is empty if the inertia is not wanted.
ChosenCodes label_all(Feed& feed, const Coder& coder, std::span<const Code> codes, std::span<const float> centres,
                      double share);

}  // namespace julesz
