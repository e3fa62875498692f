#include <fmt/format.h>

#include <algorithm>

#include "julesz/errors.hpp"
#include "patches/labelling.hpp"

namespace julesz {

static_assert(kMaxNeighbours == FindNearest::kMostNeighbours);

Assignment assign(Context& context, const Points& points, std::span<const float> centres,
                  const Normalisation& normalisation) {
  Scheduler& scheduler = context.scheduler();
  const int dimensions = dimensions_of(points);
  const int count = count_centres(centres, dimensions, "centres");
  // Spare centres can never win, and would make a tie to settle for each point of the first.
  while (std::ssize(centres) > dimensions && std::ranges::equal(centres.first(dimensions), centres.last(dimensions))) {
    centres = centres.first(centres.size() - dimensions);
  }
  const auto needs = Centres::bytes(scheduler, count, dimensions, 1);
  Feed feed(scheduler, "assigning points", points, normalisation,
            {.device = needs.index,
             .host = count_of(points) * std::int64_t{sizeof(std::int32_t)} + Labelling::kBytesPerCluster * count},
            needs.scratch_per_point + Labelling::kBytesPerRow);
  Centres search(scheduler, sample_range(scheduler, feed, centres), {count, 1, feed.batch_rows()});
  search.set(centres);
  return Labelling(scheduler, feed, search, 1).finish(false, count);
}

std::vector<std::int32_t> find_nearest(Context& context, const Points& points, std::span<const float> centres,
                                       int neighbours, const Normalisation& normalisation) {
  Scheduler& scheduler = context.scheduler();
  const int dimensions = dimensions_of(points);
  const int count = count_centres(centres, dimensions, "centres");
  if (const int most = std::min(count, kMaxNeighbours); neighbours < 1 || neighbours > most) {
    throw InvalidArgument(fmt::format("neighbours must be 1 to {}, not {}", most, neighbours));
  }
  const std::int64_t row_bytes = neighbours * std::int64_t{sizeof(std::int32_t)};
  const auto needs = Centres::bytes(scheduler, count, dimensions, neighbours);
  Feed feed(scheduler, "finding neighbours", points, normalisation,
            {.device = needs.index, .host = count_of(points) * row_bytes}, needs.scratch_per_point + row_bytes);
  Centres search(scheduler, sample_range(scheduler, feed, centres), {count, neighbours, feed.batch_rows()});
  search.set(centres);
  std::vector<std::int32_t> result(feed.count() * neighbours);
  const auto winners = scheduler.allocate<std::int32_t>(std::int64_t{feed.batch_rows()} * neighbours);
  feed.for_each_batch([&](std::int64_t first, const Rows& batch) {
    search.find(batch, winners.data(), neighbours);
    scheduler.download(winners, std::span(result).subspan(first * neighbours, std::int64_t{batch.count} * neighbours));
    scheduler.checkpoint(static_cast<double>(first + batch.count) / static_cast<double>(feed.count()));
  });
  return result;
}

}  // namespace julesz
