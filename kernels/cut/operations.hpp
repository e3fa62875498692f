// A move gives each site a choice of two labels, and a minimum cut makes the best of all those choices.
#pragma once

#include "kernels/cut/network.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The source side takes a site's `high` choice, so ties go to the `low` one.
struct Move {
  enum Kind : std::uint8_t {
    kWhole,      ///< Every site chooses between 0 and 1, whatever it holds.
    kExpansion,  ///< Every site keeps its label or takes `second`.
    kSwap,       ///< The sites that hold `first` or `second` choose between them.
  };
  Kind kind = kWhole;
  int first = 0;
  int second = 1;

  [[nodiscard]] JULESZ_RULE int low(int label) const { return label == (kind == kSwap ? second : -1) ? first : label; }
  [[nodiscard]] JULESZ_RULE int high(int label) const {
    // A mask, because a second condition would stop the loops that call this from vectorising.
    const int everywhere = kind == kSwap ? 0 : -1;
    return ((label ^ first) & ~everywhere) == 0 ? second : label;
  }
};

/// How costs become capacities.
struct FlowUnits {
  /// No site's arcs can outweigh this many edge terms, so a larger unary difference is cut down to it.
  static constexpr int kDecisiveTerms = 64;
  /// No excess or residual ever passes this many.
  static constexpr int kHeadroomTerms = 256;

  double per_cost = 1;        ///< A power of two, and 1 for integer costs.
  std::int64_t largest_term;  ///< Bounds an edge's term, in units of flow. A forbidden pair costs this much.
};

template <class Cost, class Flow>
struct BuildNetwork {
  static constexpr const char* kName = "cut.build";
  GridCosts<Cost> costs;
  FlowUnits units;
  Move move;
  const std::int32_t* labels;
  FlowNetwork<Flow> network;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// The words of scratch that `AdvanceFlow` needs.
struct FlowScratch {
  Size size;

  [[nodiscard]] std::int64_t answer(const Workers& workers) const;
  [[nodiscard]] std::int64_t answer(Stream stream) const;
};

/// Works towards the greatest flow, and says whether the network's levels now give the cut. The CPU needs one round.
template <class Flow>
struct AdvanceFlow {
  static constexpr const char* kName = "cut.flow";
  FlowNetwork<Flow> network;
  std::int64_t round;  ///< Counts from 0 for each network.
  std::int32_t* scratch;
  std::int32_t* finished;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Does nothing until the flow has finished. For a whole move `labels` may be `levels`, and nothing is flagged.
struct ApplyCut {
  static constexpr const char* kName = "cut.apply";
  Size size;
  int arcs;
  Move move;
  const std::int32_t* finished;
  const std::int32_t* levels;
  std::int32_t* labels;
  std::int32_t* disturbed;  ///< Flags each label that a site took, left, or holds beside a site that changed.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
