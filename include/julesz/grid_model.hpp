// Markov random fields on a grid of sites, and their solvers on either device.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "julesz/image.hpp"
#include "julesz/inference.hpp"

namespace julesz {

inline constexpr int kMaxGridLabels = 1024;
inline constexpr std::int64_t kMaxGridSites = std::int64_t{1} << 29;

/// The cost that forbids a label, or a pair of labels.
template <class Cost>
inline constexpr Cost kForbidden =
    std::numeric_limits<Cost>::has_infinity ? std::numeric_limits<Cost>::infinity() : std::numeric_limits<Cost>::max();

/// Borrowed arrays of std::int32_t or float, row by row. A labelling's energy is the sum of each site's unary cost and
/// each edge's weight times its pairwise cost. An edge of weight 0 is absent.
template <class Cost>
struct GridModel {
  Size size;
  int labels = 0;
  std::span<const Cost> unary;     ///< height x width x labels.
  std::span<const Cost> pairwise;  ///< labels x labels. The row is the label of the upper site, or else the left one.
  std::span<const Cost> weight_right;  ///< height x (width - 1), or empty for all ones.
  std::span<const Cost> weight_down;   ///< (height - 1) x width, or empty for all ones.
  /// The diagonals of each 2 x 2 block: (height - 1) x (width - 1), or empty for four neighbours.
  std::span<const Cost> weight_down_right;
  std::span<const Cost> weight_down_left;
};

/// Tables for `GridModel::pairwise`. The solvers recognise their shapes, however they were made.
/// Each is min(scale * |a - b|^power, cap); Potts costs are 0 for equal labels and `cost` for others.
template <class Cost>
std::vector<Cost> potts_costs(int labels, Cost cost);
template <class Cost>
std::vector<Cost> truncated_linear_costs(int labels, Cost scale, Cost cap);
template <class Cost>
std::vector<Cost> truncated_quadratic_costs(int labels, Cost scale, Cost cap);

using GridSolution = Solution<float>;

/// Throws InvalidArgument for a bad model, or one that the method cannot solve, before any solving.
/// Also throws OutOfMemory, Cancelled or DeviceError.
template <class Cost>
GridSolution solve(Context& context, const GridModel<Cost>& model, const SolveOptions& options = {});

/// Summed in doubles, which is exact for integer costs while sums stay below 2^53.
template <class Cost>
double energy_of(Context& context, const GridModel<Cost>& model, std::span<const std::int32_t> labels);

/// Each site's expected label.
std::vector<float> posterior_mean(const GridSolution& solution);

}  // namespace julesz
