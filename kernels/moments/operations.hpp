#pragma once

#include <cstdint>

#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// A matrix's transpose times the matrix. Each value is summed in the order of the rows.
struct MultiplyColumns {
  static constexpr const char* kName = "moments.multiply";
  static constexpr int kColumnGroup = 32;
  const double* values;
  int rows;
  int columns;  ///< A multiple of `kColumnGroup`.
  /// A square. In each row only the values up to the diagonal are sure to be set.
  double* products;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
