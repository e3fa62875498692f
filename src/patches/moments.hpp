// Means, and sums of products such as covariances, in double precision and with the same bits on every device.
#pragma once

#include <span>
#include <vector>

#include "runtime/scheduler.hpp"

namespace julesz {

std::vector<double> mean_of_rows(std::span<const float> values, int dimensions);

/// A matrix that is filled on the host, and multiplied by its own transpose on the device.
class MomentMatrix {
 public:
  MomentMatrix(int rows, int columns);

  /// What the matrix and its product take.
  static MemoryPlan plan(std::int64_t rows, std::int64_t columns);

  double& operator[](std::int64_t row, std::int64_t column) { return values_[row * pitch_ + column]; }

  /// The product of each column with each, over `divisor`: a symmetric matrix.
  [[nodiscard]] std::vector<double> column_products(Scheduler& scheduler, double divisor) const;

 private:
  int rows_;
  int columns_;
  int pitch_;
  std::vector<double> values_;
};

}  // namespace julesz
