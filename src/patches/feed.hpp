#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "julesz/points.hpp"
#include "kernels/random/draws.hpp"
#include "kernels/rows/rows.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

class RowSource;

/// Rows with the device memory that holds them.
struct HeldRows {
  Buffer<std::byte> memory;
  Rows rows;
};

/// Brings a collection of any size to the device, a batch of rows at a time.
class Feed {
 public:
  using BatchBody = std::function<void(std::int64_t first, const Rows& batch)>;

  /// Begins the job, whose own needs are `plan` and `bytes_per_row` on the device for each row of a batch. Throws
  /// InvalidArgument if there are no points or a value is not finite. `points` must outlive the feed.
  Feed(Scheduler& scheduler, std::string_view job, const Points& points, const Normalisation& normalisation,
       MemoryPlan plan = {}, std::int64_t bytes_per_row = 0);
  ~Feed();

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] RowType type() const { return normalised_.size() > 0 ? RowType::kFloat : source_type_; }
  /// The most rows in a batch. It differs by device, so no result may depend on it.
  [[nodiscard]] int batch_rows() const { return batch_rows_; }
  /// No value in a row is further from zero.
  [[nodiscard]] double largest_value() const { return largest_value_; }

  /// For a job of many passes. Whitening costs as much as a search, so its results are kept if they are few.
  void keep_whitened_rows();

  /// One pass, in order. A batch is valid for the operations that `body` enqueues.
  void for_each_batch(const BatchBody& body);

  /// The points at `indices`, in that order. It takes at most one pass.
  HeldRows gather(std::span<const std::int64_t> indices);

 private:
  Rows normalise(const Rows& rows, float* out);

  Scheduler& scheduler_;
  std::int64_t count_;
  int dimensions_;
  RowType source_type_{};
  int batch_rows_ = 0;
  double largest_value_ = 0;
  Normalisation normalisation_;
  std::unique_ptr<RowSource> source_;
  Buffer<float> whitening_;
  Buffer<float> unwhitened_;
  Buffer<float> normalised_;
  Buffer<float> kept_;
  bool kept_is_filled_ = false;
};

/// Uniform on [0, limit), for a limit far below 2^64.
inline std::int64_t uniform_index(const RandomBlock& block, std::int64_t limit) {
  return static_cast<std::int64_t>(((std::uint64_t{block.words[0]} << 32U) | block.words[1]) % limit);
}

/// `count` of the indices below `total`, or all if there are no more, ascending: one from each equal stretch.
std::vector<std::int64_t> sample_indices(std::int64_t total, std::int64_t count, const Draws& draws);

/// Throws InvalidArgument, naming the row and column, at the first value that is not finite or is absurdly large.
void check_values(std::span<const float> values, int dimensions, std::int64_t first_row, std::string_view role);

/// Rows of either type, as floats on the host.
std::vector<float> download_rows(Scheduler& scheduler, const Rows& rows);

}  // namespace julesz
