#include <fmt/format.h>

#include <cmath>

#include "bench/workload.hpp"
#include "julesz/stereo.hpp"
#include "kernels/random/draws.hpp"

namespace julesz::bench {
namespace {

std::uint32_t noise(std::int64_t position, int draw) { return Draws{}.at(position, draw).words[0]; }

/// Slanted terraces.
int planted_label(int x, int y, int labels) { return (x / 97 * 5 + y / 61 * 3 + x / 24) % labels; }

struct MessageCase {
  Method method;
  Schedule schedule;
  Size size;
  int labels;
  int iterations;
  Scale scale;
};

/// Noisy evidence for planted labels, under a truncated linear cost.
class MessageJob final : public Job {
 public:
  explicit MessageJob(const MessageCase& job) : job_(job), pairwise_(truncated_linear_costs(job.labels, 4, 28)) {
    unary_.reserve(job.size.area() * job.labels);
    for (std::int64_t site = 0; site < job.size.area(); ++site) {
      const int planted =
          planted_label(static_cast<int>(site % job.size.width), static_cast<int>(site / job.size.width), job.labels);
      std::uint32_t bits = noise(site, 0);
      for (int label = 0; label < job.labels; ++label, bits *= 2654435761U) {
        unary_.push_back(std::min(2 * std::abs(label - planted), 12) + static_cast<int>(bits >> 27U));
      }
    }
  }

  RunTime run(Context& context) override {
    solution_ = solve(context, GridModel<std::int32_t>{job_.size, job_.labels, unary_, pairwise_},
                      {.method = job_.method,
                       .iterations = job_.iterations,
                       .gap = 0,
                       .schedule = job_.schedule,
                       .coarse_levels = 0});
    // The first iteration includes the upload and the layout, so the rest stand for it.
    const Seconds later = solution_.trace.back().elapsed - solution_.trace.front().elapsed;
    return {solution_.elapsed, later * job_.iterations / (solution_.iterations - 1)};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of(std::as_bytes(std::span(solution_.labels))); }

 private:
  MessageCase job_;
  std::vector<std::int32_t> unary_;
  std::vector<std::int32_t> pairwise_;
  GridSolution solution_;
};

Workload describe(const MessageCase& job) {
  const bool sweeps = job.schedule == Schedule::kSweep;
  // An update sends a site's four messages. A sweep sends two each way, and so reads everything twice.
  const double updates = static_cast<double>(job.size.area()) * job.labels * job.iterations;
  return {.name = fmt::format("mrf/{}{}/{}x{}x{}", name_of(job.method), sweeps ? "" : "-checkerboard", job.size.width,
                              job.size.height, job.labels),
          .scale = job.scale,
          .unit = "Gupdate",
          .amount = updates / 1e9,
          .least_bytes = updates * (sweeps ? 20 : 18),
          .stays_on_device = true,
          .prepare = [job] { return std::make_unique<MessageJob>(job); }};
}

class StereoJob final : public Job {
 public:
  StereoJob(Size size, int labels) : size_(size), labels_(labels) {
    for (std::int64_t site = 0; site < size.area(); ++site) {
      const int disparity =
          planted_label(static_cast<int>(site % size.width), static_cast<int>(site / size.width), labels);
      left_.push_back(noise(site + labels - disparity, 1));
      right_.push_back(noise(site + labels, 1));
    }
  }

  RunTime run(Context& context) override {
    found_ = match_stereo(context, {left_.data(), size_, {4, 8}}, {right_.data(), size_, {4, 8}}, {.labels = labels_});
    return {found_.elapsed, found_.elapsed};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of(std::as_bytes(std::span(found_.values))); }

 private:
  Size size_;
  int labels_;
  std::vector<std::uint32_t> left_;
  std::vector<std::uint32_t> right_;
  Disparities found_;
};

Workload describe_stereo(Size size, int labels, Scale scale) {
  // Each view writes its costs, reads them, and makes four iterations.
  constexpr int kBytesEach = 2 * (4 + 4 + 2 + 4 * 20);
  const auto pixels = static_cast<double>(size.area());
  return {.name = fmt::format("stereo/{}x{}x{}", size.width, size.height, labels),
          .scale = scale,
          .unit = "Mpixel",
          .amount = pixels / 1e6,
          .least_bytes = pixels * labels * kBytesEach,
          .prepare = [=] { return std::make_unique<StereoJob>(size, labels); }};
}

}  // namespace

std::vector<Workload> message_workloads() {
  using enum Method;
  using enum Scale;
  using enum Schedule;
  return {describe({kBp, kCheckerboard, {96, 64}, 64, 4, kTiny}),
          describe({kBp, kCheckerboard, {384, 288}, 16, 64, kQuick}),
          describe({kBp, kCheckerboard, {450, 375}, 64, 64, kQuick}),
          describe({kBp, kCheckerboard, {900, 750}, 128, 64, kFull}),
          describe({kTrws, kSweep, {384, 288}, 16, 24, kQuick}),
          describe({kTrws, kSweep, {900, 750}, 128, 24, kFull}),
          describe_stereo({450, 375}, 60, kQuick),
          describe_stereo({1920, 1080}, 128, kFull)};
}

}  // namespace julesz::bench
