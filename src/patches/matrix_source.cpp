#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "julesz/errors.hpp"
#include "kernels/grid/operations.hpp"
#include "kernels/rows/operations.hpp"
#include "patches/feed.hpp"
#include "patches/row_source.hpp"

namespace julesz {
namespace {

// Well short of the largest float, so that no difference or whitened value overflows.
constexpr float kLargestValue = 1e30F;

/// Magnitudes are ordered as their bits are, with infinity and NaN last.
std::int32_t magnitude_bits(float value) { return std::bit_cast<std::int32_t>(value) & INT32_MAX; }

float largest_magnitude(const Workers& workers, std::span<const float> values) {
  constexpr int kValuesPerTask = 1 << 17;
  std::vector<std::int32_t> largest(ceil_div<std::size_t>(values.size(), kValuesPerTask));
  workers.for_each_range(std::ssize(values), kValuesPerTask, [&](std::int64_t begin, std::int64_t end) {
    // An upper bound is enough, and every instruction set can compare the upper halves fast.
    std::int16_t upper = 0;
    for (const float value : values.subspan(begin, end - begin)) {
      upper = std::max(upper, static_cast<std::int16_t>(magnitude_bits(value) >> 16));
    }
    largest[begin / kValuesPerTask] = (upper << 16) | 0xffff;
  });
  return std::bit_cast<float>(std::ranges::max(largest));
}

/// The same bound, for values that only the GPU can read.
float largest_magnitude_on_gpu(Scheduler& scheduler, std::span<const float> values) {
  const std::int64_t count = std::ssize(values);
  const auto parts = scheduler.allocate<CostRange<float>>(ceil_div(count, SurveyCosts<float>::kCostsPerPart));
  scheduler.enqueue(SurveyCosts<float>{values.data(), count, parts.data()});
  CostRange<float> range;
  for (const CostRange<float>& part : scheduler.download(parts)) range.add(part);
  const float largest = range.has_nan || range.forbids ? HUGE_VALF : static_cast<float>(range.magnitude());
  return largest_magnitude(scheduler.workers(), {&largest, 1});
}

class MatrixSource final : public RowSource {
 public:
  MatrixSource(Scheduler& scheduler, const MatrixRows& matrix, int batch_rows)
      : scheduler_(scheduler), matrix_(matrix), rows_{row_type_of(matrix), nullptr, 0, matrix.dimensions} {
    for (std::int64_t first = 0; first < matrix.count; first += batch_rows) part_starts.push_back(first);
    parts_.resize(part_starts.size());
    part_starts.push_back(matrix.count);
    keep_ = hold_input(scheduler, matrix.count * rows_.row_bytes());
    if (matrix.type == ValueType::kByte) return;
    largest_value = 0;
    for (std::int64_t part = 0; part < std::ssize(parts_); ++part) survey(part);
  }

  void open(std::int64_t index) override {
    if (!keep_ && index != open_) parts_[open_] = {};
    open_ = index;
    rows_.count = rows_of(index);
    Part& part = parts_[index];
    if (part.device.size() == 0) {
      if (!part.host) part.host = matrix_.load(part_starts[index], rows_.count);
      part.device =
          scheduler_.share(std::span(static_cast<const std::byte*>(part.host.get()), rows_.count * rows_.row_bytes()));
      if (part.device.data() != part.host.get()) part.host.reset();
    }
    rows_.values = part.device.data();
  }

  Rows read(std::int64_t first, int count) override {
    return rows_.part(static_cast<int>(first - part_starts[open_]), count);
  }

  void pick(const std::int64_t* indices, int count, void* out) override {
    scheduler_.enqueue(PickRows{rows_, indices, part_starts[open_], count, out});
  }

 private:
  struct Part {
    std::shared_ptr<const void> host;
    Buffer<const std::byte> device;
  };

  [[nodiscard]] int rows_of(std::int64_t part) const {
    return static_cast<int>(part_starts[part + 1] - part_starts[part]);
  }

  void survey(std::int64_t part) {
    std::shared_ptr<const void> host = matrix_.load(part_starts[part], rows_of(part));
    const std::span values(static_cast<const float*>(host.get()), std::int64_t{rows_of(part)} * matrix_.dimensions);
    const bool is_on_gpu = scheduler_.on_gpu(values.data());
    const float largest =
        is_on_gpu ? largest_magnitude_on_gpu(scheduler_, values) : largest_magnitude(scheduler_.workers(), values);
    if (!(largest <= kLargestValue)) {
      const std::vector<float> copy = scheduler_.download(values.data(), is_on_gpu ? std::ssize(values) : 0);
      check_values(is_on_gpu ? std::span(copy) : values, matrix_.dimensions, part_starts[part], "points");
    }
    largest_value = std::max<double>(largest_value, largest);
    if (!keep_) return;
    parts_[part].host = std::move(host);
    open(part);
  }

  Scheduler& scheduler_;
  const MatrixRows& matrix_;
  Rows rows_;
  bool keep_ = false;
  std::vector<Part> parts_;
  std::int64_t open_ = 0;
};

}  // namespace

void check_values(std::span<const float> values, int dimensions, std::int64_t first_row, std::string_view role) {
  const auto bad = std::ranges::find_if(values, [](float value) { return !(std::abs(value) <= kLargestValue); });
  if (bad == values.end()) return;
  const std::int64_t at = bad - values.begin();
  throw InvalidArgument(fmt::format("row {}, column {} of the {} is {}; values must be finite and within {} of zero",
                                    first_row + at / dimensions, at % dimensions, role,
                                    std::isnan(*bad) ? "NaN" : fmt::to_string(*bad), kLargestValue));
}

std::unique_ptr<RowSource> open_source(Scheduler& scheduler, const MatrixRows& matrix, int batch_rows) {
  return std::make_unique<MatrixSource>(scheduler, matrix, batch_rows);
}

}  // namespace julesz
