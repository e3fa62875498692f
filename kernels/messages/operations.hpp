// Message passing on a grid: TRW-S, and BP in its min-sum and sum-product forms. A `Value` is std::int16_t or float.
//
// An edge stores one message, the last that crossed it. A site reads its four and replaces those that it sends.
#pragma once

#include "kernels/grid/costs.hpp"
#include "kernels/messages/layout.hpp"

namespace julesz {

enum class PairShape : std::uint8_t {
  kBand,    ///< A function of |a - b| that is 0 at 0, and `cap` beyond `radius`. Potts has radius 0.
  kLinear,  ///< A band that rises evenly.
  kTable,
};

/// The pairwise costs less their least, in the units of the messages.
template <class Value>
struct PairForm {
  static constexpr int kNear = 2;
  PairShape shape;
  int radius;
  int labels;
  Value cap;
  Value near[kNear + 1];  ///< The first costs of a band.
  const Value* table;
};

template <class Value>
struct MessageGrid {
  SiteLayout layout;
  int labels;
  Value* unary;  ///< Less each site's least.
  /// Of the edges to the right and down.
  Value* messages[2];
  Value* weights[2];
  /// What a pass reports for each site: its label, its term of the bound or the free energy, and the most that
  /// a belief moved.
  Value* choices;
  Value* terms;
  Value* changes;
  Value* beliefs;  ///< Null for TRW-S.
};

struct CostScaling {
  float scale = 1;  ///< Units of message for one of cost.
  /// Before scaling: what a finite cost above its site's least is cut off at, and what a forbidden one becomes.
  float unary_limit = 0;
  float forbidden = 0;
  float weight_limit = kForbidden<float>;
};

/// Lays out a model's unary costs and weights.
template <class Cost, class Value>
struct PackGrid {
  static constexpr const char* kName = "messages.pack";
  GridCosts<Cost> costs;
  MessageGrid<Value> grid;
  CostScaling scaling;
  double least_pair;
  double* offsets;  ///< The energy that the packed costs leave out at each site. May be null.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Merges blocks of 2 x 2 sites and halves the energy, so that weights and messages keep their size.
template <class Cost>
struct CoarsenGrid {
  static constexpr const char* kName = "messages.coarsen";
  GridCosts<Cost> costs;
  float* unary;
  float* weights[2];

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Starts each edge with the message of the coarse edge beside it. It may reorder the coarse messages.
template <class Value>
struct InheritMessages {
  static constexpr const char* kName = "messages.inherit";
  MessageGrid<Value> coarse;
  MessageGrid<Value> grid;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

enum class MessageRule : std::uint8_t { kReweighted, kMinSum, kSumProduct };

enum class Pass : std::uint8_t {
  kForward,  ///< In raster order, each site sends right and down.
  kBackward,
  kEven,  ///< The sites where x + y is even send all four ways.
  kOdd,
};

template <class Value>
struct PassMessages {
  static constexpr const char* kName = "messages.pass";
  MessageGrid<Value> grid;
  PairForm<Value> pair;
  MessageRule rule;
  Pass pass;
  bool reports;
  int* counters;  ///< Scratch: one for each row, and one more.

  [[nodiscard]] JULESZ_RULE bool is_sweep() const { return pass == Pass::kForward || pass == Pass::kBackward; }

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct ReportSums {
  double offsets = 0;
  double terms = 0;
  double most_change = 0;

  JULESZ_RULE void add(const ReportSums& other) {
    offsets += other.offsets;
    terms += other.terms;
    most_change = larger(most_change, other.most_change);
  }
};

/// Copies out the labels that a pass reported, and sums the rest in parts.
template <class Value>
struct CollectReport {
  static constexpr const char* kName = "messages.collect";
  static constexpr int kSitesPerPart = 1 << 11;
  MessageGrid<Value> grid;
  const double* offsets;
  std::int32_t* labels;
  ReportSums* parts;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct UnpackBeliefs {
  static constexpr const char* kName = "messages.unpack";
  MessageGrid<float> grid;
  float* marginals;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
