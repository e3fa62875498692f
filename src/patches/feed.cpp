#include "patches/feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "julesz/errors.hpp"
#include "kernels/rows/operations.hpp"
#include "patches/row_source.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kMostBatchRows = 1 << 22;

void validate(const Normalisation& normalisation, std::int64_t dimensions) {
  if (!(normalisation.contrast_floor > 0) || !std::isfinite(normalisation.contrast_floor)) {
    throw InvalidArgument(fmt::format("the contrast floor must be above 0, not {}", normalisation.contrast_floor));
  }
  const std::vector<float>& whitening = normalisation.whitening;
  if (!whitening.empty() && std::ssize(whitening) != (dimensions + 1) * dimensions) {
    throw InvalidArgument(fmt::format("the whitening has {} values, and points of {} need {}", whitening.size(),
                                      dimensions, (dimensions + 1) * dimensions));
  }
  if (!std::ranges::all_of(whitening, [](float value) { return std::isfinite(value); })) {
    throw InvalidArgument("the whitening holds a value that is not finite");
  }
}

/// As `TransformRows` takes the matrix, and then the origin.
std::vector<float> arrange_whitening(const std::vector<float>& whitening, std::int64_t dimensions) {
  const std::int64_t pitch = round_up(dimensions, TransformRows::kColumnGroup);
  std::vector<float> arranged(dimensions * pitch);
  for (std::int64_t out = 0; out < dimensions; ++out) {
    for (std::int64_t in = 0; in < dimensions; ++in)
      arranged[in * pitch + out] = whitening[(out + 1) * dimensions + in];
  }
  arranged.append_range(std::span(whitening).first(dimensions));
  return arranged;
}

double largest_normalised(double largest, const Normalisation& normalisation, std::int64_t dimensions) {
  if (normalisation.remove_mean) largest *= 2;
  if (normalisation.contrast) largest /= std::sqrt(normalisation.contrast_floor);
  if (normalisation.whitening.empty()) return largest;
  const float* origin = normalisation.whitening.data();
  double whitened = 0;
  for (std::int64_t out = 1; out <= dimensions; ++out) {
    double sum = 0;
    for (int in = 0; in < dimensions; ++in) {
      sum += std::abs(origin[out * dimensions + in]) * (largest + std::abs(origin[in]));
    }
    whitened = std::max(whitened, sum);
  }
  return whitened;
}

bool changes_values(const Normalisation& normalisation) {
  return normalisation.remove_mean || normalisation.contrast || !normalisation.whitening.empty();
}

}  // namespace

std::int64_t hold_up_to(Scheduler& scheduler, std::int64_t wanted, std::int64_t item_bytes) {
  constexpr std::int64_t kLeastBytes = 64 << 10;
  for (; wanted > 1 && wanted * item_bytes > kLeastBytes; wanted /= 2) {
    if (scheduler.try_to_hold({.device = wanted * item_bytes})) return wanted;
  }
  scheduler.extend_job("a batch of points", wanted * item_bytes);
  return wanted;
}

bool hold_input(Scheduler& scheduler, std::int64_t bytes) {
  return bytes <= scheduler.ask(FeedSizes{}).cache && scheduler.try_to_hold({.device = bytes});
}

Feed::Feed(Scheduler& scheduler, std::string_view job, const Points& points, const Normalisation& normalisation,
           MemoryPlan plan, std::int64_t bytes_per_row)
    : scheduler_(scheduler),
      count_(count_of(points)),
      dimensions_(dimensions_of(points)),
      normalisation_(normalisation) {
  if (count_ == 0) throw InvalidArgument("there are no points: the matrix is empty, or no image holds a whole patch");
  validate(normalisation, dimensions_);
  plan.device += std::ssize(normalisation.whitening) * std::int64_t{sizeof(float)};
  scheduler.begin_job(job, plan);

  source_type_ = std::visit([](const auto& kind) { return row_type_of(kind); }, points);
  const bool whiten = !normalisation.whitening.empty();
  const std::int64_t float_bytes = std::int64_t{dimensions_} * std::int64_t{sizeof(float)};
  bytes_per_row += (source_type_ == RowType::kByte ? dimensions_ : float_bytes) +
                   (changes_values(normalisation) ? float_bytes : 0) + (whiten ? float_bytes : 0);
  const std::int64_t wanted =
      std::min({ceil_div(scheduler.ask(FeedSizes{}).batch, bytes_per_row), kMostBatchRows, count_});
  batch_rows_ = static_cast<int>(hold_up_to(scheduler, wanted, bytes_per_row));

  source_ = std::visit([&](const auto& kind) { return open_source(scheduler, kind, batch_rows_); }, points);
  largest_value_ = largest_normalised(source_->largest_value, normalisation, dimensions_);
  if (largest_value_ > 1e37) throw InvalidArgument("the values would overflow when normalised");
  const std::int64_t batch_values = std::int64_t{batch_rows_} * dimensions_;
  if (changes_values(normalisation)) normalised_ = scheduler.allocate<float>(batch_values);
  if (whiten) {
    whitening_ = scheduler.upload(arrange_whitening(normalisation.whitening, dimensions_));
    unwhitened_ = scheduler.allocate<float>(batch_values);
  }
}

Feed::~Feed() = default;

Rows Feed::normalise(const Rows& rows, float* out) {
  const bool whiten = whitening_.size() > 0;
  scheduler_.enqueue(NormaliseRows{.from = rows,
                                   .remove_mean = normalisation_.remove_mean,
                                   .contrast = normalisation_.contrast,
                                   .contrast_floor = normalisation_.contrast_floor,
                                   .origin = whiten ? whitening_.data() + whitening_.size() - dimensions_ : nullptr,
                                   .out = whiten ? unwhitened_.data() : out});
  if (whiten) {
    scheduler_.enqueue(
        TransformRows{{RowType::kFloat, unwhitened_.data(), rows.count, dimensions_}, whitening_.data(), out});
  }
  return {RowType::kFloat, out, rows.count, dimensions_};
}

void Feed::keep_whitened_rows() {
  constexpr std::int64_t kMostKeptBytes = 512 << 20;
  const std::int64_t bytes = count_ * dimensions_ * std::int64_t{sizeof(float)};
  if (whitening_.size() > 0 && bytes <= kMostKeptBytes && scheduler_.try_to_hold({.device = bytes})) {
    kept_ = scheduler_.allocate<float>(count_ * dimensions_);
  }
}

void Feed::for_each_batch(const BatchBody& body) {
  const std::vector<std::int64_t>& starts = source_->part_starts;
  for (std::int64_t part = 0; part + 1 < std::ssize(starts); ++part) {
    if (!kept_is_filled_) source_->open(part);
    for (std::int64_t first = starts[part]; first < starts[part + 1]; first += batch_rows_) {
      const auto count = static_cast<int>(std::min<std::int64_t>(batch_rows_, starts[part + 1] - first));
      float* const out = kept_.size() > 0 ? kept_.data() + first * dimensions_ : normalised_.data();
      if (kept_is_filled_) {
        body(first, {RowType::kFloat, out, count, dimensions_});
      } else {
        const Rows rows = source_->read(first, count);
        body(first, out != nullptr ? normalise(rows, out) : rows);
      }
    }
  }
  kept_is_filled_ = kept_.size() > 0;
}

HeldRows Feed::gather(std::span<const std::int64_t> indices) {
  const auto count = static_cast<int>(indices.size());
  const auto hold = [&](RowType type) {
    HeldRows held{.rows = {type, nullptr, count, dimensions_}};
    held.memory = scheduler_.allocate<std::byte>(count * held.rows.row_bytes());
    held.rows.values = held.memory.data();
    return held;
  };

  // The points are picked part by part, and then put in the caller's order.
  const std::vector<std::int64_t>& starts = source_->part_starts;
  std::vector<std::int64_t> places(count);
  std::vector<int> filled(starts.size() + 1);
  for (int i = 0; i < count; ++i) {
    places[i] = std::ranges::upper_bound(starts, indices[i]) - starts.begin();
    ++filled[places[i] + 1];
  }
  std::partial_sum(filled.begin(), filled.end(), filled.begin());
  std::vector<std::int64_t> by_part(count);
  for (int i = 0; i < count; ++i) {
    places[i] = filled[places[i]]++;
    by_part[places[i]] = indices[i];
  }
  HeldRows held = hold(source_type_);
  const Buffer<std::int64_t> device_indices = scheduler_.upload(by_part);
  for (std::int64_t part = 0; part + 1 < std::ssize(starts); ++part) {
    const int first = filled[part];
    if (filled[part + 1] == first) continue;
    source_->open(part);
    source_->pick(device_indices.data() + first, filled[part + 1] - first,
                  held.memory.data() + first * held.rows.row_bytes());
  }
  if (!std::ranges::is_sorted(places)) {
    HeldRows ordered = hold(source_type_);
    scheduler_.upload<std::int64_t>(device_indices, places);
    scheduler_.enqueue(PickRows{held.rows, device_indices.data(), 0, count, ordered.memory.data()});
    held = std::move(ordered);
  }
  if (normalised_.size() == 0) return held;

  HeldRows result = hold(RowType::kFloat);
  for (int first = 0; first < count; first += batch_rows_) {
    normalise(held.rows.part(first, std::min(batch_rows_, count - first)),
              reinterpret_cast<float*>(result.memory.data()) + std::int64_t{first} * dimensions_);
  }
  return result;
}

std::vector<std::int64_t> sample_indices(std::int64_t total, std::int64_t count, const Draws& draws) {
  count = std::min(count, total);
  const auto start_of = [&](std::int64_t stretch) {
    return stretch * (total / count) + stretch * (total % count) / count;
  };
  std::vector<std::int64_t> indices(count);
  for (std::int64_t i = 0; i < count; ++i) {
    indices[i] = start_of(i) + uniform_index(draws.at(i), start_of(i + 1) - start_of(i));
  }
  return indices;
}

std::vector<float> download_rows(Scheduler& scheduler, const Rows& rows) {
  const std::int64_t values = std::int64_t{rows.count} * rows.dimensions;
  if (rows.type == RowType::kFloat) return scheduler.download(rows.row<float>(0), values);
  const std::vector<std::uint8_t> bytes = scheduler.download(rows.row<std::uint8_t>(0), values);
  return {bytes.begin(), bytes.end()};
}

}  // namespace julesz
