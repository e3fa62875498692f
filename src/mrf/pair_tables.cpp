#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "julesz/grid_model.hpp"

namespace julesz {
namespace {

template <class Cost>
std::vector<Cost> truncated_power(int labels, Cost scale, int power, Cost cap) {
  if (labels < 1 || labels > kMaxGridLabels) {
    throw InvalidArgument(fmt::format("a grid must have 1 to {} labels, not {}", kMaxGridLabels, labels));
  }
  if (power > 0 && !(scale >= 0 && cap >= 0))
    throw InvalidArgument("a truncated cost's scale and cap cannot be negative");
  std::vector<Cost> table(static_cast<std::size_t>(labels) * labels);
  for (int a = 0; a < labels; ++a) {
    for (int b = 0; b < labels; ++b) {
      if (a != b)
        table[a * labels + b] = static_cast<Cost>(std::min<double>(scale * std::pow(std::abs(a - b), power), cap));
    }
  }
  return table;
}

}  // namespace

template <class Cost>
std::vector<Cost> potts_costs(int labels, Cost cost) {
  return truncated_power(labels, cost, 0, cost);
}

template <class Cost>
std::vector<Cost> truncated_linear_costs(int labels, Cost scale, Cost cap) {
  return truncated_power(labels, scale, 1, cap);
}

template <class Cost>
std::vector<Cost> truncated_quadratic_costs(int labels, Cost scale, Cost cap) {
  return truncated_power(labels, scale, 2, cap);
}

template std::vector<std::int32_t> potts_costs(int, std::int32_t);
template std::vector<float> potts_costs(int, float);
template std::vector<std::int32_t> truncated_linear_costs(int, std::int32_t, std::int32_t);
template std::vector<float> truncated_linear_costs(int, float, float);
template std::vector<std::int32_t> truncated_quadratic_costs(int, std::int32_t, std::int32_t);
template std::vector<float> truncated_quadratic_costs(int, float, float);

}  // namespace julesz
