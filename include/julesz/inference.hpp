// What the solvers of grid models and of factor graphs have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "julesz/context.hpp"

namespace julesz {

enum class Task : std::uint8_t {
  kMap,        ///< The labelling of least energy.
  kMarginals,  ///< Each variable's distribution under p = exp(-energy / temperature) / Z.
};

enum class Method : std::uint8_t {
  kAuto,
  kIcm,        ///< MAP only.
  kAnneal,     ///< MAP only.
  kGibbs,      ///< For MAP, the best sample seen.
  kMeanField,  ///< Its ln Z is a lower bound.
  kBp,         ///< Min-sum for MAP, and sum-product for marginals.
  kGbp,        ///< Generalized BP on the plaquettes of a grid.
  kTrws,       ///< TRW-S for MAP. For marginals, tree-reweighted BP, whose converged ln Z is an upper bound.
  kExpansion,  ///< MAP on grids only.
  kSwap,       ///< MAP on grids only.
  kCut,        ///< The exact MAP of a grid with two labels and attractive costs.
  kExact,      ///< Variable elimination.
};

/// The command line's names, such as "mean-field", in the order of `Method`.
std::span<const std::string_view> method_names();
std::string_view name_of(Method method);

/// The order in which BP visits a grid's sites.
enum class Schedule : std::uint8_t {
  kSweep,         ///< Raster order and back, which carries news across the grid in one iteration.
  kCheckerboard,  ///< One colour and then the other, which keeps a GPU busiest.
};

struct SolveOptions {
  Method method = Method::kAuto;
  Task task = Task::kMap;
  /// The most iterations: sweeps, or cycles of moves. 0 leaves it to the method.
  std::int64_t iterations = 0;
  /// A MAP run with a lower bound stops once (energy - bound) / |bound| is at most this. By default it goes on to
  /// 0.001, and further if that is more than 0.001 of what the bound has gained over each term's own least.
  std::optional<double> gap;
  /// A run stops after the iteration in which this much time has passed. 0 sets no limit.
  Seconds time_limit{};
  /// Of marginals and of Gibbs sampling.
  double temperature = 1;
  /// Beliefs have converged when an iteration moves none by more than this. 0 leaves it to the method.
  double tolerance = 0;
  Schedule schedule = Schedule::kSweep;
  /// Message passing on a grid starts from up to this many coarser grids.
  int coarse_levels = 4;
  /// Where ICM, annealing, Gibbs sampling and moves start. If empty, each variable takes its own cheapest label, except
  /// that swaps start from label 0.
  std::span<const std::int32_t> start;
  std::uint64_t seed = 0;
};

struct TracePoint {
  Seconds elapsed{};
  double energy = 0;  ///< The least so far.
  std::optional<double> lower_bound;
};

struct SolveSummary {
  Method method{};    ///< The one that ran; never `kAuto`.
  double energy = 0;  ///< Of the labels. Infinite if they are forbidden.
  std::optional<double> lower_bound;
  std::optional<double> log_z;  ///< The negative of the method's free energy, at the temperature given.
  bool converged = false;       ///< False if it ran out of iterations or time first.
  std::int64_t iterations = 0;
  Seconds elapsed{};
  std::vector<TracePoint> trace;

  /// (energy - bound) / |bound|.
  [[nodiscard]] std::optional<double> gap() const;
};

template <class Probability>
struct Solution : SolveSummary {
  std::vector<std::int32_t> labels;    ///< The best labelling found, or each marginal's maximum.
  std::vector<Probability> marginals;  ///< Variable by variable, and label by label. Empty for MAP.
};

}  // namespace julesz
