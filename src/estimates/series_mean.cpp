#include "estimates/series_mean.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "kernels/common/portable.hpp"

namespace julesz {
namespace {

// Enough blocks to give an error to 1%. Keeping no more widens the window, so that it takes in faint slow modes.
constexpr std::int64_t kBlocks = 1 << 16;
// A window that needs more lags than this is sought among longer blocks, so the cost stays linear.
constexpr std::int64_t kMaxLag = 64;
// Sokal's rule: the sum over lags stops at this many autocorrelation times.
constexpr double kWindow = 6;

std::int64_t count_rows(const Blocks& blocks) { return std::ssize(blocks.sums) / blocks.replicas; }

void subtract(Blocks& blocks, double mean) {
  for (std::int64_t row = 0; row < count_rows(blocks); ++row) {
    const auto values = static_cast<double>(std::min(blocks.span, blocks.length - row * blocks.span));
    for (int replica = 0; replica < blocks.replicas; ++replica) {
      blocks.sums[row * blocks.replicas + replica] -= values * mean;
    }
  }
}

void merge_pairs(Blocks& blocks) {
  std::vector<double> merged((count_rows(blocks) + 1) / 2 * blocks.replicas);
  for (std::int64_t row = 0; row < count_rows(blocks); ++row) {
    for (int replica = 0; replica < blocks.replicas; ++replica) {
      merged[row / 2 * blocks.replicas + replica] += blocks.sums[row * blocks.replicas + replica];
    }
  }
  blocks.sums = std::move(merged);
  blocks.span *= 2;
}

double sum_products(const Blocks& blocks, std::int64_t lag) {
  return std::transform_reduce(blocks.sums.begin() + lag * blocks.replicas, blocks.sums.end(), blocks.sums.begin(),
                               0.0);
}

/// The variance of the sum of all the values, from the scatter of the replicas' own sums. Rough if they are few.
double variance_between_replicas(const Blocks& blocks) {
  std::vector<double> totals(blocks.replicas);
  for (std::int64_t i = 0; i < std::ssize(blocks.sums); ++i) totals[i % blocks.replicas] += blocks.sums[i];
  return std::inner_product(totals.begin(), totals.end(), totals.begin(), 0.0) * blocks.replicas /
         (blocks.replicas - 1);
}

/// The same variance, from the autocovariance. Empty if the blocks are too short.
std::optional<double> variance_in_window(const Blocks& blocks) {
  const std::int64_t rows = count_rows(blocks);
  const double squares = sum_products(blocks, 0);
  const auto count = static_cast<double>(blocks.sums.size());
  double products = squares;
  double pairs = count;
  double greatest = squares;
  // Lags beyond half a series rest on too few pairs.
  for (std::int64_t lag = 1; lag <= rows / 2; ++lag) {
    if (lag > kMaxLag) return std::nullopt;
    products += 2 * sum_products(blocks, lag);
    pairs += 2 * static_cast<double>((rows - lag) * blocks.replicas);
    if (pairs >= count * count) break;
    // Deviations from the series' own mean are too small, by the share of all pairs that the window holds.
    const double variance = products / (1 - pairs / (count * count));
    greatest = std::max(greatest, variance);
    const bool closed = static_cast<double>(lag) * 2 * squares >= kWindow * std::max(products, squares);
    // The sum sinks towards zero in a window that holds many of the pairs, whatever the truth is.
    if (closed && pairs < count * count / 4) return variance;
    if (closed) break;
  }
  // The series is too short for the rule, so the most cautious figure stands.
  return blocks.replicas > 1 ? std::max(greatest, variance_between_replicas(blocks)) : greatest;
}

/// The ratio of those two variances that chance exceeds about once in forty (Wilson and Hilferty's chi-squared).
double greatest_likely_ratio(int replicas) {
  const double spread = 2.0 / (9 * (replicas - 1));
  return std::pow(1 - spread + 2 * std::sqrt(spread), 3);
}

}  // namespace

Blocks::Blocks(std::int64_t series_length, int series_replicas)
    : length(series_length),
      replicas(series_replicas),
      span(ceil_div(length, std::max(kBlocks / replicas, 2 * kMaxLag))),
      sums(ceil_div(length, span) * replicas) {}

Estimate estimate_mean(Blocks blocks) {
  const double count = static_cast<double>(blocks.length) * blocks.replicas;
  Estimate estimate{.mean = std::reduce(blocks.sums.begin(), blocks.sums.end()) / count};
  const double squares = blocks.squares - count * estimate.mean * estimate.mean;
  if (!(squares > 0)) return estimate;
  subtract(blocks, estimate.mean);

  std::optional<double> windowed;
  while (!(windowed = variance_in_window(blocks))) merge_pairs(blocks);
  // A Markov chain is never credited with doing better than independent draws.
  const double if_independent = squares * count / (count - 1);
  double variance = std::max(*windowed, if_independent);
  if (blocks.replicas > 1) {
    const double between = variance_between_replicas(blocks);
    if (between > variance * greatest_likely_ratio(blocks.replicas)) variance = between;
  }
  estimate.standard_error = std::sqrt(variance) / count;
  if (blocks.length > 1) estimate.autocorrelation_time = variance / if_independent / 2;
  return estimate;
}

}  // namespace julesz
