#include "pursuit/labelling.hpp"

#include <algorithm>

#include "kernels/means/operations.hpp"
#include "patches/per_point.hpp"

namespace julesz {
namespace {

/// The codes that share a dictionary, and so the work of fitting it.
struct Group {
  HeldDictionary dictionary;
  HeldCodes codes;
  int first_row;
};

/// Also sets each code's row among the groups' lengths.
std::vector<Group> group_codes(Scheduler& scheduler, std::span<const Code> codes, std::span<int> rows) {
  std::vector<Group> groups;
  for (int row = 0; const Code& leader : codes) {
    if (&*std::ranges::find(codes, leader.dictionary, &Code::dictionary) != &leader) continue;
    const int first_row = row;
    std::vector<Code> alike;
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (codes[i].dictionary != leader.dictionary) continue;
      alike.push_back(codes[i]);
      rows[i] = row++;
    }
    groups.push_back({HeldDictionary(scheduler, leader.dictionary), HeldCodes(scheduler, alike), first_row});
  }
  return groups;
}

}  // namespace

std::int64_t labelling_bytes(const Bands& bands, int codes) {
  return Coder::transformed_bytes(bands) + Coder::counted_bytes(bands) + (codes + 3) * std::int64_t{sizeof(int)};
}

ChosenCodes label_all(Feed& feed, const Coder& coder, std::span<const Code> codes, std::span<const float> centres,
                      double share) {
  Scheduler& scheduler = coder.scheduler();
  const auto code_count = static_cast<int>(codes.size());
  std::vector<int> rows(code_count);
  const std::vector groups = group_codes(scheduler, codes, rows);
  const auto held_rows = scheduler.upload(rows);
  const auto held_centres = centres.empty() ? Buffer<float>() : scheduler.upload(centres);
  const auto lengths = scheduler.allocate<int>(std::int64_t{code_count} * feed.batch_rows());
  const auto totals = scheduler.allocate_zeroed<CodeTotals>(code_count);
  const auto distances = scheduler.allocate<double>(feed.batch_rows());

  ChosenCodes result{.labels = std::vector<std::int32_t>(feed.count())};
  PerPoint<std::int32_t> labels(scheduler, result.labels);
  feed.for_each_batch([&](std::int64_t first, const Rows& batch) {
    const Transformed patches = coder.transform(batch, feed.batch_rows());
    for (const Group& group : groups) {
      coder.measure(coder.count(patches, batch.count, group.dictionary).counts, group.codes,
                    lengths.data() + std::int64_t{group.first_row} * batch.count);
    }
    labels.update(first, batch.count, [&](std::int32_t* own) {
      scheduler.enqueue(ChooseCodes{lengths.data(), batch.count, code_count, held_rows.data(), own, totals.data()});
      if (centres.empty()) return;
      scheduler.enqueue(MeasureDistances{
          batch, {RowType::kFloat, held_centres.data(), code_count, batch.dimensions}, own, distances.data()});
      for (const double distance : scheduler.download(distances.data(), batch.count)) result.inertia += distance;
    });
    scheduler.checkpoint(share +
                         (1 - share) * static_cast<double>(first + batch.count) / static_cast<double>(feed.count()));
  });
  labels.download();
  result.totals = scheduler.download(totals);
  return result;
}

}  // namespace julesz
