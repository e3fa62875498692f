// The means of clusters, from sums in fixed point, whose order is free.
#pragma once

#include "kernels/rows/rows.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// A value is written as `digits` signed digits of `digit_bits` each, which are summed apart. Bytes are their own
/// digit.
struct FixedPoint {
  double scale = 1;  ///< Of the first digit. It is a power of two.
  int digits = 1;
  int digit_bits = 0;
};

struct ClusterSums {
  FixedPoint format;
  std::int64_t* sums;    ///< By cluster, digit and dimension.
  std::int64_t* counts;  ///< Of each cluster's points.
  std::int64_t* moved;   ///< How many points `MovePoints` has moved.
};

/// Moves each point from the sums of its label, unless that is -1, to those of its winner, which becomes its label.
struct MovePoints {
  static constexpr const char* kName = "means.move";
  Rows points;
  const std::int32_t* winners;
  std::int32_t* labels;  ///< If null, every point is new.
  ClusterSums to;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Sets each centre that has points to their mean.
struct PlaceCentres {
  static constexpr const char* kName = "means.place";
  ClusterSums from;
  int count;
  int dimensions;
  float* centres;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// The squared distance from each point to the centre of its label.
struct MeasureDistances {
  static constexpr const char* kName = "means.measure";
  Rows points;
  Rows centres;
  const std::int32_t* labels;
  double* distances;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
