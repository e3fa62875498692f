// Bookkeeping between searches: table look-ups, which wider vectors would not speed up.
#include <vector>

#include "kernels/textons/rule.hpp"

namespace julesz {

void BalanceTextons::run(const Workers& /*workers*/) const {
  std::vector<int> wins(textons);
  for (int point = 0; point < search.points.count; ++point) ++wins[search.winners[point]];
  if (measure_error) {
    with_constant<16, 32>(search.points.dimensions, [&](auto dimensions) {
      std::uint64_t total = 0;
      for (int point = 0; point < search.points.count; ++point) total += winner_error<dimensions>(search, point);
      *error = mean_error(total, search.points.count);
    });
  }
  for (int texton = 0; texton < textons; ++texton) balance_texton(*this, texton, wins[texton], *error);
}

void PlaceTextons::run(const Workers& workers) const {
  constexpr int kPatchesPerTask = 1 << 15;
  workers.for_each_range(count, kPatchesPerTask, [this](std::int64_t begin, std::int64_t end) {
    for (std::int64_t patch = begin; patch < end; ++patch) labels[patch] = places[winners[patch]];
  });
}

}  // namespace julesz
