#include "patches/seed_sample.hpp"

#include <algorithm>
#include <utility>

namespace julesz {
namespace {

// A new start costs a pass, and is made for this share of the inertia.
constexpr double kShareWorthAStart = 0.01;

std::int64_t even_points(std::int64_t points, int clusters, int dimensions) {
  constexpr std::int64_t kMostValues = 32 << 20;
  const std::int64_t wanted =
      std::min(std::max<std::int64_t>(std::int64_t{48} * clusters, 1 << 14), kMostValues / dimensions);
  return std::min(points, std::max<std::int64_t>(wanted, 4 * std::int64_t{clusters}));
}

std::int64_t draws_for(int clusters) { return 2 * std::int64_t{clusters} + 256; }

/// In (0, 1]. Multiples of the golden ratio are spread evenly, and cost less than a random draw for each point.
double spread_fraction(std::uint64_t point) {
  return static_cast<double>(static_cast<std::int64_t>((point + 1) * 0x9E3779B97F4A7C15U >> 11U) + 1) * 0x1p-53;
}

}  // namespace

SeedSample::SeedSample(std::int64_t points, int clusters, int dimensions, std::uint64_t seed)
    : indices_(sample_indices(points, even_points(points, clusters, dimensions), {seed, Purpose::kPointSample})),
      masses_(indices_.size(), 1),
      even_share_(static_cast<double>(indices_.size()) / static_cast<double>(points)),
      draws_(draws_for(clusters)) {}

std::int64_t SeedSample::largest_size(std::int64_t points, int clusters, int dimensions) {
  return std::min(points, even_points(points, clusters, dimensions) + kMostAdditions * draws_for(clusters));
}

// Priority sampling (Duffield, Lund and Thorup) draws points with odds that go as their squared distances.
void SeedSample::see(std::int64_t first, std::span<const double> distances) {
  for (std::size_t& next = pass_.members_seen; next < indices_.size(); ++next) {
    if (indices_[next] >= first + std::ssize(distances)) break;
    pass_.reach = std::max(pass_.reach, distances[indices_[next] - first]);
  }
  double inertia = pass_.inertia;
  for (std::int64_t point = first; const double distance : distances) {
    inertia += distance;
    const double fraction = spread_fraction(point++);
    if (distance <= pass_.floor * fraction) continue;
    pass_.drawn.emplace(distance / fraction, point - 1, distance);
    if (pass_.drawn.size() <= draws_) continue;
    pass_.floor = std::get<0>(pass_.drawn.top());
    pass_.drawn.pop();
  }
  pass_.inertia = inertia;
}

bool SeedSample::add_missed() {
  Pass pass = std::exchange(pass_, {});
  std::vector<std::pair<std::int64_t, double>> members;
  double missed = 0;
  for (; !pass.drawn.empty(); pass.drawn.pop()) {
    const auto [priority, point, distance] = pass.drawn.top();
    if (distance <= pass.reach) continue;
    const double stands_for = std::max(distance, pass.floor);
    missed += stands_for;
    members.emplace_back(point, even_share_ * stands_for / distance);
  }
  if (missed <= kShareWorthAStart * pass.inertia) return false;

  for (std::size_t i = 0; i < indices_.size(); ++i) members.emplace_back(indices_[i], masses_[i]);
  std::ranges::sort(members);
  indices_.clear();
  masses_.clear();
  for (const auto [point, mass] : members) {
    indices_.push_back(point);
    masses_.push_back(mass);
  }
  ++additions_;
  return true;
}

}  // namespace julesz
