#include <fmt/format.h>

#include <cmath>

#include "bench/workload.hpp"
#include "julesz/grid_model.hpp"
#include "kernels/random/draws.hpp"

namespace julesz::bench {
namespace {

struct CutCase {
  std::string_view name;
  Size size;
  int labels;
  int smoothing;  ///< The larger, the weaker the evidence beside it, and the further flow must travel.
  Scale scale;
};

/// Noisy evidence for rounded regions, under a Potts cost with random weights.
class CutJob final : public Job {
 public:
  explicit CutJob(const CutCase& job) : job_(job), pairwise_(potts_costs(job.labels, job.smoothing)) {
    const auto [width, height] = job.size;
    const auto noise = [](std::int64_t site, int draw, int range) {
      return static_cast<int>(Draws{}.at(site, draw).words[0] % range);
    };
    for (int site = 0; site < job.size.area(); ++site) {
      const int x = site % width;
      const int y = site / width;
      const double relief = std::sin(x / 31.0 + std::sin(y / 47.0)) * std::cos(y / 37.0);
      const auto planted = static_cast<int>((relief + 1) / 2 * job.labels);
      for (int label = 0; label < job.labels; ++label) {
        unary_.push_back((label == planted ? 0 : 20) + noise(site, 2 + label, 100));
      }
      if (x + 1 < width) right_.push_back(1 + noise(site, 0, 8));
      if (y + 1 < height) down_.push_back(1 + noise(site, 1, 8));
    }
  }

  RunTime run(Context& context) override {
    solution_ = solve(context, GridModel<std::int32_t>{job_.size, job_.labels, unary_, pairwise_, right_, down_},
                      {.method = job_.labels == 2 ? Method::kCut : Method::kExpansion, .iterations = 2});
    return {solution_.elapsed, solution_.elapsed};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of(std::as_bytes(std::span(solution_.labels))); }

 private:
  CutCase job_;
  std::vector<std::int32_t> unary_;
  std::vector<std::int32_t> pairwise_;
  std::vector<std::int32_t> right_;
  std::vector<std::int32_t> down_;
  GridSolution solution_;
};

Workload describe(const CutCase& job) {
  // A cut reads two costs and two weights, writes and reads five flows, and writes a label. The rest is the data's
  // doing.
  constexpr int kBytesEach = 4 * (4 + 2 * 5 + 1);
  const double sites_cut = static_cast<double>(job.size.area()) * (job.labels == 2 ? 1 : 2 * job.labels);
  return {.name = fmt::format("mrf/{}/{}x{}x{}", job.name, job.size.width, job.size.height, job.labels),
          .scale = job.scale,
          .unit = "Msite",
          .amount = sites_cut / 1e6,
          .least_bytes = sites_cut * kBytesEach,
          .prepare = [job] { return std::make_unique<CutJob>(job); }};
}

}  // namespace

std::vector<Workload> cut_workloads() {
  using enum Scale;
  return {describe({"cut-easy", {96, 64}, 2, 2, kTiny}), describe({"cut-easy", {1024, 1024}, 2, 2, kQuick}),
          describe({"cut-hard", {1024, 1024}, 2, 60, kQuick}), describe({"cut-easy", {4096, 4096}, 2, 2, kFull}),
          describe({"expansion", {512, 384}, 16, 8, kQuick})};
}

}  // namespace julesz::bench
