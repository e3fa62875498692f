#pragma once

#include <numeric>
#include <random>
#include <vector>

#include "julesz/points.hpp"

namespace julesz::testing {

template <class T>
std::vector<T> uniform_values(std::int64_t count, unsigned limit, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(generator() % limit);
  return values;
}

inline std::vector<float> normal_values(std::int64_t count, unsigned seed, float mean = 0, float deviation = 1) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal(mean, deviation);
  std::vector<float> values(count);
  for (float& value : values) value = normal(generator);
  return values;
}

inline std::vector<float> read_all(Context& context, const Points& points, const Normalisation& normalisation = {}) {
  std::vector<std::int64_t> indices(count_of(points));
  std::ranges::iota(indices, 0);
  return read_points(context, points, indices, normalisation);
}

}  // namespace julesz::testing
