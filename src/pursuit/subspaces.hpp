#pragma once

#include "pursuit/sample.hpp"

namespace julesz {

/// Grows subspaces from the patches of a sample's screen.
class SubspaceSearch {
 public:
  explicit SubspaceSearch(Sample& sample);

  /// Starts from the patches most like `seed`, and then turns `refits` times towards those that it wins against `bars`.
  std::optional<Code> grow(int seed, int rank, int refits, std::span<const int> bars);

 private:
  [[nodiscard]] std::span<const float> direction(int patch) const;
  [[nodiscard]] std::vector<int> neighbours_of(int seed) const;
  /// One step of orthogonal iteration towards the principal axes of `patches`.
  [[nodiscard]] std::vector<float> turn(std::span<const float> bases, std::span<const int> patches) const;

  Sample& sample_;
  std::int64_t terms_;
  /// The screen's patches at unit length, so that no strong one decides the axes.
  std::vector<float> directions_;
};

}  // namespace julesz
