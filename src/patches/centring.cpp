#include "julesz/centring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

struct ColumnSummary {
  double middle = 0;
  double spread = 0;  ///< Between the quartiles, or between the ends if those are equal.
  bool fits_floats = true;
};

ColumnSummary summarise_column(std::span<const long double> rows, int dimensions, int column) {
  constexpr double kLargest = 1e30;  // Anything beyond is refused later, with its position.
  std::vector<long double> values;
  for (std::size_t at = column; at < rows.size(); at += dimensions) {
    if (std::abs(rows[at]) <= kLargest) values.push_back(rows[at]);
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t quarter = values.size() / 4;
  const long double inner = values[values.size() - 1 - quarter] - values[quarter];
  return {static_cast<double>(values[values.size() / 2]),
          static_cast<double>(inner > 0 ? inner : values.back() - values.front()),
          std::ranges::all_of(values, [](long double value) { return static_cast<float>(value) == value; })};
}

/// Whether floats would keep fewer than 16 bits of its spread. Subtracting would expose the rounding of a constant.
bool lies_far(const ColumnSummary& column, bool integers) {
  const double distance = std::abs(column.middle);
  if (column.spread == 0) return distance > 256;
  return distance > 256 * column.spread && (integers || column.spread > 0x1p-50 * distance);
}

}  // namespace

std::vector<double> choose_origin(std::span<const long double> rows, int dimensions, bool integers, Centring centring) {
  std::vector<ColumnSummary> columns;
  std::vector<double> origin;
  for (int index = 0; index < dimensions; ++index) {
    const ColumnSummary& column = columns.emplace_back(summarise_column(rows, dimensions, index));
    origin.push_back(centring != Centring::kNone && lies_far(column, integers) ? column.middle : 0);
  }
  if (centring == Centring::kAllAlike) std::ranges::fill(origin, std::ranges::contains(origin, 0) ? 0 : origin.front());

  const double widest = std::ranges::max(columns, {}, &ColumnSummary::spread).spread;
  for (int index = 0; index < dimensions; ++index) {
    const auto [middle, spread, fits_floats] = columns[index];
    const double step =
        std::max<double>(0x1p-24 * std::abs(middle - origin[index]), std::numeric_limits<float>::denorm_min());
    if (fits_floats || spread == 0 || step <= widest / 64) continue;
    throw InvalidArgument(
        fmt::format("column {} varies by only {:.3g} about {:.9g}, which float32 would lose; subtract each "
                    "column's mean{}",
                    index, spread, middle, spread < 1e-30 ? ", and scale the values up" : ""));
  }
  if (std::ranges::count(origin, 0) == dimensions) origin.clear();
  return origin;
}

}  // namespace julesz
