#include "patches/centres.hpp"

#include <algorithm>

namespace julesz {

Centres::Centres(Scheduler& scheduler, const ValueRange& range, const Limits& limits)
    : scheduler_(scheduler),
      reach_(range.reach),
      most_points_(limits.points),
      origin_(scheduler.upload(range.origin)),
      values_(scheduler.allocate<float>(limits.centres * origin_.size())),
      rows_{RowType::kFloat, values_.data(), 0, static_cast<int>(origin_.size())} {
  const auto needs = scheduler.ask(SearchBytes{limits.centres, rows_.dimensions, limits.neighbours});
  index_ = scheduler.allocate<std::byte>(needs.index);
  scratch_ = scheduler.allocate<std::byte>(needs.scratch_per_point * limits.points);
}

SearchBytes::Answer Centres::bytes(const Scheduler& scheduler, int centres, int dimensions, int neighbours) {
  auto needs = scheduler.ask(SearchBytes{centres, dimensions, neighbours});
  needs.index += needs.working + (centres + 1) * std::int64_t{sizeof(float)} * dimensions;
  return needs;
}

void Centres::set(std::span<const float> values) {
  scheduler_.upload(values_, values);
  rows_.count = static_cast<int>(values.size() / rows_.dimensions);
  indexed_ = false;
}

void Centres::place(const ClusterSums& sums) {
  scheduler_.enqueue(PlaceCentres{sums, rows_.count, rows_.dimensions, values_.data()});
  indexed_ = false;
}

void Centres::find(const Rows& points, std::int32_t* winners, int neighbours) {
  if (!indexed_) scheduler_.enqueue(IndexCentres{rows_, origin_.data(), reach_, index_.data()});
  indexed_ = true;
  for (int first = 0; first < points.count; first += most_points_) {
    scheduler_.enqueue(FindNearest{.points = points.part(first, std::min(most_points_, points.count - first)),
                                   .centres = rows_,
                                   .index = index_.data(),
                                   .winners = winners + std::int64_t{first} * neighbours,
                                   .neighbours = neighbours,
                                   .scratch = scratch_.data()});
  }
}

Sums::Sums(Scheduler& scheduler, FixedPoint format, int clusters, int dimensions)
    : scheduler_(scheduler),
      format_(format),
      sums_(scheduler.allocate_zeroed<std::int64_t>(std::int64_t{clusters} * format.digits * dimensions)),
      tallies_(scheduler.allocate_zeroed<std::int64_t>(clusters + 1)) {}

void Sums::clear() {
  scheduler_.zero(sums_, sums_.size());
  scheduler_.zero(tallies_, tallies_.size());
}

Sums::Tally Sums::tally() {
  const std::vector<std::int64_t> values = scheduler_.download(tallies_);
  scheduler_.zero(tallies_, 1);
  return {values.front(), {values.begin() + 1, values.end()}};
}

}  // namespace julesz
