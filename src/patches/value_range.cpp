#include "patches/value_range.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace julesz {
namespace {

constexpr float kLargestFloat = std::numeric_limits<float>::max();

float quantile(std::vector<float>& values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// 0 if every row is the origin.
float reach_of(std::span<const float> rows, const std::vector<float>& origin) {
  std::vector<float> reaches;
  const std::size_t step = ceil_div<std::size_t>(rows.size() / origin.size(), 2048) * origin.size();
  for (std::size_t start = 0; start < rows.size(); start += step) {
    float reach = 0;
    for (std::size_t i = 0; i < origin.size(); ++i) reach = std::max(reach, std::abs(rows[start + i] - origin[i]));
    if (reach > 0) reaches.push_back(reach);
  }
  if (reaches.empty()) return 0;
  const float largest = std::ranges::max(reaches);
  return std::min(1.5F * largest, 8 * quantile(reaches, 0.98));
}

}  // namespace

int points_for_range(int dimensions) { return std::clamp((1 << 16) / dimensions, 64, 1024); }

ValueRange judge_range(const Feed& feed, const Workers& workers, std::span<const float> points,
                       std::span<const float> centres) {
  const std::size_t dimensions = feed.dimensions();
  ValueRange range{.origin = std::vector<float>(dimensions)};
  std::vector<float> usual(dimensions, kLargestFloat);
  workers.for_each_range(feed.dimensions(), 8, [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> column;
    for (std::int64_t dimension = begin; dimension < end; ++dimension) {
      column.clear();
      for (std::size_t at = dimension; at < points.size(); at += dimensions) column.push_back(points[at]);
      range.origin[dimension] = quantile(column, 0.5);
      std::erase(column, 0.0F);
      for (float& value : column) value = std::abs(value);
      if (!column.empty()) usual[dimension] = quantile(column, 0.5);
    }
  });
  range.smallest = std::ranges::min(usual);
  range.reach = std::max(reach_of(points, range.origin), reach_of(centres, range.origin));
  if (range.reach == 0) range.reach = static_cast<float>(2 * feed.largest_value());
  range.reach = std::max(range.reach, std::numeric_limits<float>::min());
  return range;
}

FixedPoint choose_fixed_point(const Feed& feed, const ValueRange& range, std::int64_t terms) {
  constexpr int kBitsBelowUsual = 22;
  if (feed.type() == RowType::kByte) return {};
  const int digit_bits = std::min(50, 62 - std::bit_width(static_cast<std::uint64_t>(terms)));
  const int top = std::ilogb(feed.largest_value()) + 1;
  const int bits = std::max(top - std::ilogb(range.smallest), 0) + kBitsBelowUsual;
  return {.scale = std::ldexp(1.0, digit_bits - top), .digits = ceil_div(bits, digit_bits), .digit_bits = digit_bits};
}

}  // namespace julesz
