#pragma once

#include <chrono>
#include <limits>
#include <utility>

#include "julesz/inference.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

/// The record of a run, and the reasons to stop that all methods share. The clock starts when it is made.
class Search {
 public:
  /// `progress` is the part of the job that the run makes up.
  Search(Scheduler& scheduler, const SolveOptions& options, std::pair<double, double> progress = {0, 1});

  /// Starts a method, with `iterations` unless the options say how many. Methods may follow one another.
  void begin(Method method, std::int64_t iterations);
  /// The condition of a method's loop. It counts an iteration, reports progress and takes cancellation.
  /// False once the run has converged, or is out of iterations or time.
  bool next_iteration();
  /// The iterations that this method has started, and the most that it may.
  [[nodiscard]] std::int64_t iteration() const { return iteration_; }
  [[nodiscard]] std::int64_t iteration_limit() const { return limit_; }
  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }
  [[nodiscard]] bool out_of_time() const;
  /// The share of the job that is done.
  [[nodiscard]] double progress() const;

  /// True if the labelling with this energy is the first or the best so far, and so should be kept.
  bool offer(double energy);
  /// Closing the gap to the best energy counts as convergence.
  void raise_bound(double bound);
  /// The sum of each term's own least. A constant added to the costs then cannot close the default gap.
  void set_floor(double floor) { floor_ = floor; }
  [[nodiscard]] bool gap_is_closed() const;
  void set_log_z(double log_z) { summary_.log_z = log_z; }
  void converge() { summary_.converged = true; }

  [[nodiscard]] const SolveOptions& options() const { return options_; }
  [[nodiscard]] const SolveSummary& so_far() const { return summary_; }
  [[nodiscard]] SolveSummary finish();

 private:
  void record();

  Scheduler& scheduler_;
  SolveOptions options_;
  std::pair<double, double> progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  SolveSummary summary_{.energy = std::numeric_limits<double>::infinity()};
  double floor_ = 0;
  std::int64_t iteration_ = 0;
  std::int64_t limit_ = 0;
};

}  // namespace julesz
