#include "inference/search.hpp"

#include <algorithm>
#include <cmath>

#include "inference/options.hpp"

namespace julesz {

std::optional<double> SolveSummary::gap() const {
  if (!lower_bound) return std::nullopt;
  return energy <= *lower_bound ? 0 : (energy - *lower_bound) / std::abs(*lower_bound);
}

Search::Search(Scheduler& scheduler, const SolveOptions& options, std::pair<double, double> progress)
    : scheduler_(scheduler), options_(options), progress_(progress) {
  validate(options);
}

void Search::begin(Method method, std::int64_t iterations) {
  summary_.method = method;
  summary_.converged = false;
  iteration_ = 0;
  limit_ = options_.iterations > 0 ? options_.iterations : iterations;
}

bool Search::out_of_time() const { return options_.time_limit.count() > 0 && elapsed() >= options_.time_limit; }

double Search::progress() const {
  return std::lerp(progress_.first, progress_.second, static_cast<double>(iteration_) / static_cast<double>(limit_));
}

bool Search::next_iteration() {
  if (summary_.converged || iteration_ >= limit_ || (iteration_ > 0 && out_of_time())) return false;
  scheduler_.checkpoint(progress());
  ++iteration_;
  ++summary_.iterations;
  return true;
}

bool Search::offer(double energy) {
  if (!summary_.trace.empty() && energy >= summary_.energy) return false;
  summary_.energy = energy;
  record();
  return true;
}

void Search::raise_bound(double bound) {
  if (summary_.lower_bound && bound <= *summary_.lower_bound) return;
  summary_.lower_bound = bound;
  if (!summary_.trace.empty()) record();
}

bool Search::gap_is_closed() const {
  constexpr double kUsualGap = 0.001;
  if (!summary_.lower_bound) return false;
  if (options_.gap) return summary_.gap() <= *options_.gap;
  const double bound = *summary_.lower_bound;
  return summary_.gap() == 0 || summary_.energy - bound <= kUsualGap * std::min(std::abs(bound), bound - floor_);
}

void Search::record() {
  if (summary_.lower_bound) {
    // Rounding can lift a floating-point bound a little above the optimum. One that is far above proves nothing.
    const double excess = *summary_.lower_bound - summary_.energy;
    if (excess > 0) summary_.lower_bound = summary_.energy;
    if (excess > 1e-5 * (std::abs(summary_.energy) + std::abs(floor_))) summary_.lower_bound.reset();
    if (gap_is_closed()) converge();
  }
  summary_.trace.push_back({elapsed(), summary_.energy, summary_.lower_bound});
}

SolveSummary Search::finish() {
  record();
  if (options_.task == Task::kMap && std::isinf(summary_.energy)) summary_.converged = false;
  summary_.elapsed = elapsed();
  return std::move(summary_);
}

}  // namespace julesz
