#include <fmt/format.h>

#include <cmath>

#include "bench/pebbles.hpp"
#include "bench/workload.hpp"
#include "julesz/pursuit.hpp"

namespace julesz::bench {
namespace {

struct PursuitCase {
  bool learns;  ///< The call to `pursue`, rather than `assign` with clusters that were learned beforehand.
  PatchShape shape;
  int points;
  PursuitOptions options;
  Scale scale;
};

class PursuitJob final : public Job {
 public:
  explicit PursuitJob(const PursuitCase& job)
      : job_(job),
        side_(static_cast<int>(std::sqrt(job.points)) + job.shape.side - 1),
        picture_(draw_pebbles({side_, side_ + job.shape.frames - 1}, 1)) {
    // Each frame of a brick starts a row further down the picture.
    std::vector<ImageView> frames;
    frames.reserve(job.shape.frames);
    for (std::int64_t frame = 0; frame < job.shape.frames; ++frame) {
      frames.push_back({static_cast<const std::byte*>(picture_.view().pixels) + frame * side_, {side_, side_}, {}});
    }
    points_ = ImagePatches::of(frames, job.shape);
    if (job.learns) return;
    Context cpu({.device = "cpu"});
    result_ = pursue(cpu, points_, job.options);
  }

  RunTime run(Context& context) override {
    const auto start = std::chrono::steady_clock::now();
    if (job_.learns) {
      result_ = pursue(context, points_, job_.options);
    } else {
      result_.labels = assign(context, points_, result_);
    }
    const Seconds whole = std::chrono::steady_clock::now() - start;
    return {whole, whole};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of(std::as_bytes(std::span(result_.labels))); }

 private:
  PursuitCase job_;
  int side_;
  Image picture_;
  Points points_;
  PursuitResult result_;
};

Workload workload_of(const PursuitCase& job) {
  return {.name = fmt::format("cluster/pursuit/{}/{}/{}x{}", job.learns ? "whole" : "assign",
                              job.shape.frames > 1 ? "bricks" : "patches", job.points, job.shape.dimensions()),
          .scale = job.scale,
          .unit = "Mpatch",
          .amount = job.points / 1e6,
          .least_bytes = (job.shape.frames + 4.0) * job.points,
          .prepare = [job] { return std::make_unique<PursuitJob>(job); }};
}

}  // namespace

std::vector<Workload> pursuit_workloads() {
  using enum Scale;
  return {workload_of({true, {8}, 144, {.clusters = 2, .candidates = 8, .refits = 1}, kTiny}),
          workload_of({true, {16}, 65'536, {}, kQuick}), workload_of({true, {16}, 1 << 20, {}, kFull}),
          workload_of({true, {16, 1, 4}, 1 << 18, {}, kFull}), workload_of({false, {16}, 1 << 20, {}, kFull})};
}

}  // namespace julesz::bench
