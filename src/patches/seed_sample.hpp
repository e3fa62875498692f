#pragma once

#include <functional>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "patches/feed.hpp"

namespace julesz {

/// The points that a start is chosen from. They are evenly spread, and so can miss a small, distant cluster. A pass
/// over the whole collection shows that, as inertia from beyond the furthest of them.
class SeedSample {
 public:
  static constexpr int kMostAdditions = 3;

  SeedSample(std::int64_t points, int clusters, int dimensions, std::uint64_t seed);

  /// With every addition.
  static std::int64_t largest_size(std::int64_t points, int clusters, int dimensions);

  [[nodiscard]] const std::vector<std::int64_t>& indices() const { return indices_; }
  /// What each counts for. It is 1 for those that are evenly spread.
  [[nodiscard]] const std::vector<double>& masses() const { return masses_; }
  [[nodiscard]] bool may_grow() const { return even_share_ < 1 && additions_ < kMostAdditions; }

  /// Takes each point's squared distance from its centre, a batch at a time and in order.
  void see(std::int64_t first, std::span<const double> distances);

  /// Ends a pass. If the points beyond its reach matter, it takes in some of them and returns true.
  bool add_missed();

 private:
  using Drawn = std::tuple<double, std::int64_t, double>;  // A priority, a point and its squared distance.

  struct Pass {
    double inertia = 0;
    double reach = 0;
    std::size_t members_seen = 0;
    std::priority_queue<Drawn, std::vector<Drawn>, std::greater<>> drawn;
    double floor = 0;  ///< The highest priority that has been dropped.
  };

  std::vector<std::int64_t> indices_;
  std::vector<double> masses_;
  double even_share_;
  std::size_t draws_;
  int additions_ = 0;
  Pass pass_;
};

}  // namespace julesz
