#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "bench/workload.hpp"
#include "julesz/grid_model.hpp"

namespace julesz::bench {
namespace {

struct LocalCase {
  Method method;
  Size size;
  int labels;
  int sweeps;  ///< Too few for ICM or mean field to settle, so that every run does them all.
  Scale scale;
};

/// Restores noisy blocks of labels, under a truncated linear cost.
class LocalJob final : public Job {
 public:
  explicit LocalJob(const LocalCase& job)
      : job_(job), unary_(job.size.area() * job.labels), pairwise_(truncated_linear_costs(job.labels, 10, 20)) {
    std::minstd_rand random(1);
    auto cost = unary_.begin();
    for (int site = 0; site < job.size.area(); ++site) {
      const int truth = (site % job.size.width / 40 + site / job.size.width / 30 * 7) % job.labels;
      for (int label = 0; label < job.labels; ++label) {
        *cost++ = 3 * std::min(std::abs(label - truth), 4) + static_cast<int>(random() % 32);
      }
    }
  }

  RunTime run(Context& context) override {
    const bool marginals = job_.method == Method::kGibbs || job_.method == Method::kMeanField;
    solution_ = solve(context, GridModel<std::int32_t>{job_.size, job_.labels, unary_, pairwise_},
                      {.method = job_.method,
                       .task = marginals ? Task::kMarginals : Task::kMap,
                       .iterations = job_.sweeps,
                       .temperature = 8});
    return {solution_.elapsed, solution_.elapsed};
  }

  [[nodiscard]] std::size_t digest() const override {
    return digest_of(std::as_bytes(std::span(solution_.labels))) ^
           digest_of(std::as_bytes(std::span(solution_.marginals)));
  }

 private:
  LocalCase job_;
  std::vector<std::int32_t> unary_;
  std::vector<std::int32_t> pairwise_;
  GridSolution solution_;
};

Workload describe(const LocalCase& job) {
  const double updates = static_cast<double>(job.size.area()) * job.sweeps;
  // A sweep reads each cost and weight, and reads and writes each label, tally or belief.
  const int label_bytes = job.method == Method::kGibbs || job.method == Method::kMeanField ? 12 : 4;
  return {.name = fmt::format("solve/{}/{}x{}x{}", name_of(job.method), job.size.width, job.size.height, job.labels),
          .scale = job.scale,
          .unit = "Glabel",
          .amount = updates * job.labels / 1e9,
          .least_bytes = updates * (label_bytes * job.labels + 16),
          .prepare = [job] { return std::make_unique<LocalJob>(job); }};
}

}  // namespace

std::vector<Workload> local_workloads() {
  using enum Method;
  using enum Scale;
  return {describe({kAnneal, {64, 48}, 16, 10, kTiny}),        describe({kIcm, {1024, 1024}, 60, 4, kFull}),
          describe({kAnneal, {1024, 1024}, 2, 1000, kFull}),   describe({kAnneal, {450, 375}, 60, 200, kFull}),
          describe({kGibbs, {512, 512}, 2, 100, kQuick}),      describe({kGibbs, {450, 375}, 60, 200, kFull}),
          describe({kMeanField, {1024, 1024}, 2, 100, kFull}), describe({kMeanField, {450, 375}, 60, 100, kFull})};
}

}  // namespace julesz::bench
