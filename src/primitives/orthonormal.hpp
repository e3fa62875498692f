// Linear algebra on a few long rows. Every sum has a fixed order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace julesz {

float dot(std::span<const float> a, std::span<const float> b);

void add_multiple(std::span<float> sums, float factor, std::span<const float> values);

/// How the rows given to `orthonormalise` are made of the bases that it returned.
struct Triangle {
  int size;
  std::vector<float> parts;  ///< At `row * size + basis`.

  /// The weights of those rows whose sum has these amplitudes along the bases.
  [[nodiscard]] std::vector<float> weights_for(std::span<const float> amplitudes) const;
};

/// Gram-Schmidt in place, on rows of `length`. A row that lies in the span of those before it becomes zero.
Triangle orthonormalise(std::span<float> rows, std::int64_t length);

}  // namespace julesz
