#pragma once

#include "runtime/scheduler.hpp"
#include "texture/atlas.hpp"
#include "texture/strips.hpp"

namespace julesz {

/// Throws InvalidArgument unless `sources` is a source map, in host memory, for a texture of that size.
void validate_source_map(const Scheduler& scheduler, const ImageView& sources, Size texture);

/// Fills the rows of `sources` that those of a finished canvas stand for. The labels are on the device.
void write_source_map(Scheduler& scheduler, const Atlas& atlas, const LabelGrid& labels, RowRange rows, RowJump jump,
                      const MutableImageView& sources);

}  // namespace julesz
