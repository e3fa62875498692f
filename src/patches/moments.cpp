#include "patches/moments.hpp"

#include "kernels/common/portable.hpp"
#include "kernels/moments/operations.hpp"

namespace julesz {

std::vector<double> mean_of_rows(std::span<const float> values, int dimensions) {
  std::vector<double> mean(dimensions);
  for (std::size_t first = 0; first < values.size(); first += dimensions) {
    for (int i = 0; i < dimensions; ++i) mean[i] += values[first + i];
  }
  const std::int64_t rows = std::ssize(values) / dimensions;
  for (double& sum : mean) sum /= static_cast<double>(rows);
  return mean;
}

MomentMatrix::MomentMatrix(int rows, int columns)
    : rows_(rows),
      columns_(columns),
      pitch_(round_up(columns, MultiplyColumns::kColumnGroup)),
      values_(std::int64_t{rows} * pitch_) {}

MemoryPlan MomentMatrix::plan(std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t kDouble = sizeof(double);
  const std::int64_t pitch = round_up(columns, MultiplyColumns::kColumnGroup);
  return {.host = columns * columns * kDouble, .mirrored = (rows + pitch) * pitch * kDouble};
}

std::vector<double> MomentMatrix::column_products(Scheduler& scheduler, double divisor) const {
  std::vector<double> lower(std::int64_t{pitch_} * pitch_);
  const auto held = scheduler.share(std::span(values_));
  const auto held_lower = scheduler.mirror(std::span(lower));
  scheduler.enqueue(MultiplyColumns{held.data(), rows_, pitch_, held_lower.data()});
  scheduler.download(held_lower, std::span(lower));
  std::vector<double> products(std::int64_t{columns_} * columns_);
  for (std::int64_t row = 0; row < columns_; ++row) {
    for (std::int64_t column = 0; column <= row; ++column) {
      products[row * columns_ + column] = products[column * columns_ + row] = lower[row * pitch_ + column] / divisor;
    }
  }
  return products;
}

}  // namespace julesz
