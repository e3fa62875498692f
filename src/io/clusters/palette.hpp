#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "julesz/cluster_io.hpp"

namespace julesz {

/// A colour for each label. Similar k-means centres get similar colours. Implicit clusters are cool, explicit ones
/// warm and the reference grey.
class Palette {
 public:
  using Colour = std::array<std::uint8_t, 3>;

  explicit Palette(const Clustering& clustering);

  Colour operator[](std::int32_t label) const {
    return label == kReferenceLabel ? Colour{150, 150, 150} : colours_[label];
  }

 private:
  std::vector<Colour> colours_;
};

}  // namespace julesz
