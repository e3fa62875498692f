#pragma once

#include <memory>
#include <vector>

#include "julesz/points.hpp"
#include "kernels/rows/rows.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

/// A collection as rows on the device. It comes over in parts, which stay there if there is room for all.
class RowSource {
 public:
  virtual ~RowSource() = default;

  /// Brings a part to the device, for the calls below.
  virtual void open(std::int64_t part) = 0;
  /// At most a batch of its points. They are valid until the next call.
  virtual Rows read(std::int64_t first, int count) = 0;
  /// Writes the rows of some of its points. `indices` are on the device.
  virtual void pick(const std::int64_t* indices, int count, void* out) = 0;

  std::vector<std::int64_t> part_starts;  ///< Each part's first point, and then the number of points.
  double largest_value = 255;
};

RowType row_type_of(const ImagePatches& patches);
inline RowType row_type_of(const MatrixRows& matrix) {
  return matrix.type == ValueType::kByte ? RowType::kByte : RowType::kFloat;
}

std::unique_ptr<RowSource> open_source(Scheduler& scheduler, const ImagePatches& patches, int batch_rows);
/// It calls `check_values`.
std::unique_ptr<RowSource> open_source(Scheduler& scheduler, const MatrixRows& matrix, int batch_rows);

/// How many items of `item_bytes` the job may hold: `wanted`, or as near as the device has room for.
std::int64_t hold_up_to(Scheduler& scheduler, std::int64_t wanted, std::int64_t item_bytes);

/// Whether the job may keep a copy of its whole input on the device.
bool hold_input(Scheduler& scheduler, std::int64_t bytes);

}  // namespace julesz
