#pragma once

#include <algorithm>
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

inline double distance_by_hand(const float* a, const float* b, int dimensions) {
  long double sum = 0;
  for (int i = 0; i < dimensions; ++i) sum += (1.0L * a[i] - b[i]) * (1.0L * a[i] - b[i]);
  return static_cast<double>(sum);
}

/// The first centre wins a tie.
inline std::vector<int> nearest_by_hand(const std::vector<float>& points, const std::vector<float>& centres,
                                        int dimensions, int neighbours = 1) {
  std::vector<int> nearest;
  for (std::size_t point = 0; point < points.size(); point += dimensions) {
    std::vector<std::pair<double, int>> all;
    for (std::size_t centre = 0; centre < centres.size(); centre += dimensions) {
      all.emplace_back(distance_by_hand(&points[point], &centres[centre], dimensions), centre / dimensions);
    }
    std::partial_sort(all.begin(), all.begin() + neighbours, all.end());
    for (int i = 0; i < neighbours; ++i) nearest.push_back(all[i].second);
  }
  return nearest;
}

inline std::vector<float> read_all(Context& context, const Points& points, const Normalisation& normalisation = {}) {
  std::vector<std::int64_t> indices(count_of(points));
  std::ranges::iota(indices, 0);
  return read_points(context, points, indices, normalisation);
}

}  // namespace julesz::testing
