// What every solver of a grid model needs: the range of its costs, a first labelling, and a labelling's energy.
#pragma once

#include "kernels/grid/costs.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

template <class Cost>
struct CostRange {
  /// Of the costs that are not forbidden.
  Cost lowest = kForbidden<Cost>;
  Cost highest = std::numeric_limits<Cost>::lowest();
  bool forbids = false;
  bool has_nan = false;
  bool has_fractions = false;

  /// How far any of them lies from 0.
  [[nodiscard]] double magnitude() const { return lowest > highest ? 0 : larger(-1.0 * lowest, 1.0 * highest); }

  JULESZ_RULE void add(const CostRange& other) {
    lowest = smaller(lowest, other.lowest);
    highest = larger(highest, other.highest);
    forbids |= other.forbids;
    has_nan |= other.has_nan;
    has_fractions |= other.has_fractions;
  }
};

template <class Cost>
struct SurveyCosts {
  static constexpr const char* kName = "grid.survey";
  static constexpr int kCostsPerPart = 1 << 16;
  const Cost* costs;
  std::int64_t count;
  CostRange<Cost>* parts;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Ties go to the lowest label.
template <class Cost>
struct CheapestLabels {
  static constexpr const char* kName = "grid.cheapest";
  GridCosts<Cost> costs;
  std::int32_t* labels;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// The host adds up the parts, so that their order is fixed.
template <class Cost>
struct SumEnergy {
  static constexpr const char* kName = "grid.energy";
  static constexpr int kSitesPerPart = 1 << 11;
  GridCosts<Cost> costs;
  const std::int32_t* labels;
  double* parts;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
