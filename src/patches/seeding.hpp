// A scalable k-means++ start.
#pragma once

#include "patches/value_range.hpp"

namespace julesz {

/// The device memory that `choose_start` takes, with its sample.
std::int64_t bytes_for_seeding(const Scheduler& scheduler, std::int64_t sample, int clusters, int dimensions);

/// Draws about twice as many seeds as `clusters`, in rounds, with odds that go as a point's squared distance from the
/// earlier ones. Then it merges those whose merging adds least to the inertia. It returns a row for each centre, of
/// which there are fewer if the sample has too few distinct points.
std::vector<float> choose_start(Scheduler& scheduler, const Rows& sample, std::span<const double> masses, int clusters,
                                const ValueRange& range, FixedPoint format, std::uint64_t seed);

}  // namespace julesz
