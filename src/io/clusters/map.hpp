// An image beside the colours of its patches' clusters.
#pragma once

#include <filesystem>

#include "io/clusters/palette.hpp"

namespace julesz {

struct ClusterMap {
  std::filesystem::path path;  ///< Of the image.
  Image picture;
};

/// Of the first image that has patches, from the labels that they have already.
ClusterMap draw_own_map(const PointFiles& input, const Clustering& clustering, const Palette& palette);

/// Of the first image in `other`, which is labelled as finely as the picture can show and a bounded effort allows.
ClusterMap draw_other_map(Context& context, const PointFiles& other, const Clustering& clustering,
                          const Palette& palette);

}  // namespace julesz
