#include "pursuit/subspaces.hpp"

#include <algorithm>

#include "primitives/orthonormal.hpp"

namespace julesz {
namespace {

constexpr int kNeighbours = 32;
/// The most patches that the axes are turned towards.
constexpr int kMostPatches = 256;

}  // namespace

SubspaceSearch::SubspaceSearch(Sample& sample)
    : sample_(sample), terms_(sample.bands().terms), directions_(std::from_range, sample.screen_terms()) {
  for (std::size_t first = 0; first < directions_.size(); first += terms_) {
    directions_[first] = 0;
    orthonormalise(std::span(directions_).subspan(first, terms_), terms_);
  }
}

std::span<const float> SubspaceSearch::direction(int patch) const {
  return std::span(directions_).subspan(patch * terms_, terms_);
}

std::vector<int> SubspaceSearch::neighbours_of(int seed) const {
  std::vector<std::pair<float, int>> by_angle;
  by_angle.reserve(sample_.screen_size());
  for (int patch = 0; patch < sample_.screen_size(); ++patch) {
    by_angle.emplace_back(-std::abs(dot(direction(seed), direction(patch))), patch);
  }
  std::vector<int> nearest(std::min(kNeighbours, sample_.screen_size()));
  std::ranges::partial_sort(by_angle, by_angle.begin() + std::ssize(nearest));
  for (std::size_t i = 0; i < nearest.size(); ++i) nearest[i] = by_angle[i].second;
  return nearest;
}

std::vector<float> SubspaceSearch::turn(std::span<const float> bases, std::span<const int> patches) const {
  std::vector<float> turned(bases.size());
  for (const int patch : patches.first(std::min<std::size_t>(patches.size(), kMostPatches))) {
    for (std::size_t first = 0; first < bases.size(); first += terms_) {
      add_multiple(std::span(turned).subspan(first, terms_), dot(bases.subspan(first, terms_), direction(patch)),
                   direction(patch));
    }
  }
  orthonormalise(turned, terms_);
  return turned;
}

std::optional<Code> SubspaceSearch::grow(int seed, int rank, int refits, std::span<const int> bars) {
  const int count = sample_.screen_size();
  std::vector<int> members = neighbours_of(seed);
  if (std::ssize(members) < rank) return std::nullopt;
  std::vector<float> bases;
  for (int i = 0; i < rank; ++i) bases.append_range(direction(members[i]));
  orthonormalise(bases, terms_);
  for (int refit = 0;; ++refit) {
    bases = turn(turn(bases, members), members);
    std::optional code = sample_.fit(subspace_dictionary(sample_.bands(), bases), count, members);
    if (!code || refit == refits) return code;
    const std::vector lengths = sample_.lengths(*code, count);
    members.clear();
    for (int patch = 0; patch < count; ++patch) {
      if (lengths[patch] < bars[patch]) members.push_back(patch);
    }
    if (std::ssize(members) <= rank) return std::nullopt;
  }
}

}  // namespace julesz
