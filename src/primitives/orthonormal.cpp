#include "primitives/orthonormal.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace julesz {

float dot(std::span<const float> a, std::span<const float> b) {
  // Separate sums let the compiler use vectors without changing the order.
  std::array<float, 16> sums{};
  std::size_t first = 0;
  for (; first + sums.size() <= a.size(); first += sums.size()) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += a[first + i] * b[first + i];
  }
  for (; first < a.size(); ++first) sums[0] += a[first] * b[first];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

void add_multiple(std::span<float> sums, float factor, std::span<const float> values) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * values[i];
}

std::vector<float> Triangle::weights_for(std::span<const float> amplitudes) const {
  std::vector<float> weights(std::from_range, amplitudes);
  for (int row = size - 1; row >= 0; --row) {
    const float own = parts[row * size + row];
    weights[row] = own > 0 ? weights[row] / own : 0;
    for (int basis = 0; basis < row; ++basis) weights[basis] -= weights[row] * parts[row * size + basis];
  }
  return weights;
}

Triangle orthonormalise(std::span<float> rows, std::int64_t length) {
  // What is left of a row below this share of its length is rounding.
  constexpr float kLeastShare = 1e-3F;
  const auto size = static_cast<int>(std::ssize(rows) / length);
  Triangle triangle{size, std::vector<float>(std::int64_t{size} * size)};
  for (int index = 0; index < size; ++index) {
    const std::span row = rows.subspan(index * length, length);
    const float whole = std::sqrt(dot(row, row));
    for (int before = 0; before < index; ++before) {
      const std::span basis = rows.subspan(before * length, length);
      const float part = triangle.parts[index * size + before] = dot(row, basis);
      add_multiple(row, -part, basis);
    }
    const float left = index == 0 ? whole : std::sqrt(dot(row, row));
    const bool independent = left > kLeastShare * whole;
    const float factor = independent ? 1 / left : 0;
    for (float& value : row) value *= factor;
    triangle.parts[index * size + index] = independent ? left : 0;
  }
  return triangle;
}

}  // namespace julesz
