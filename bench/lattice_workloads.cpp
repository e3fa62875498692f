#include <fmt/format.h>

#include <cmath>

#include "bench/workload.hpp"
#include "julesz/lattice.hpp"

namespace julesz::bench {
namespace {

using enum LatticeSampler;

/// Each run goes on from the last, at the critical point, so that the warm-up also grows the clusters.
class LatticeJob final : public Job {
 public:
  explicit LatticeJob(const LatticeOptions& options) : run_{options} {}

  RunTime run(Context& context) override {
    run_.sweeps_done = 0;
    run_.series.clear();
    const AdvanceSummary summary = advance(context, run_);
    ++run_.options.seed;
    return {summary.elapsed, summary.device_elapsed};
  }

  [[nodiscard]] std::size_t digest() const override {
    return digest_of(std::as_bytes(std::span(run_.packed_labels))) ^ digest_of(std::as_bytes(std::span(run_.series)));
  }

 private:
  LatticeRun run_;
};

struct LatticeCase {
  LatticeSampler sampler;
  int states;
  Size size;
  int sweeps;
  Scale scale;
  int replicas = 1;
  bool measured = false;
  double field = 0;
};

Workload describe(const LatticeCase& job) {
  const bool ising = job.states == 2;
  const LatticeOptions options{.model = ising ? SpinModel::kIsing : SpinModel::kPotts,
                               .states = job.states,
                               .size = job.size,
                               .field = job.field,
                               .betas = {std::log1p(std::sqrt(job.states)) / (ising ? 2 : 1)},
                               .replicas = job.replicas,
                               .sampler = job.sampler,
                               .start = job.sampler == kGibbs ? LatticeStart::kRandom : LatticeStart::kUp,
                               .sweeps = job.sweeps,
                               .measure_every = job.measured ? 1 : 0};
  const double updates = static_cast<double>(job.size.area()) * job.replicas * job.sweeps;
  // A sweep reads and writes every label, and Swendsen-Wang every site's parent too.
  const double bytes_each = (ising ? 0.25 : 2) + (job.sampler == kGibbs ? 0 : 8);
  return {.name = fmt::format("lattice/{}/{}{}{}/{}x{}{}", job.sampler == kGibbs ? "gibbs" : "sw",
                              ising ? "ising" : fmt::format("potts{}", job.states), job.field != 0 ? "-field" : "",
                              job.measured ? "-measured" : "", job.size.width, job.size.height,
                              job.replicas > 1 ? fmt::format("x{}", job.replicas) : ""),
          .scale = job.scale,
          .unit = "Gupdate",
          .amount = updates / 1e9,
          .least_bytes = updates * bytes_each,
          .stays_on_device = true,
          .prepare = [options] { return std::make_unique<LatticeJob>(options); }};
}

}  // namespace

std::vector<Workload> lattice_workloads() {
  using enum Scale;
  return {describe({kGibbs, 2, {1024, 1024}, 8, kTiny}),
          describe({kGibbs, 2, {4096, 4096}, 200, kQuick}),
          describe({kGibbs, 2, {4096, 4096}, 200, kQuick, 1, true}),
          describe({kGibbs, 2, {4096, 4096}, 200, kFull, 1, false, 0.01}),
          describe({kGibbs, 2, {3001, 2003}, 200, kQuick}),
          describe({kGibbs, 2, {32, 32}, 200, kQuick, 4096, true}),
          describe({kGibbs, 2, {16384, 16384}, 50, kFull}),
          describe({kGibbs, 2, {65536, 65540}, 4, kFull}),
          describe({kGibbs, 3, {4096, 4096}, 20, kQuick}),
          describe({kGibbs, 3, {4096, 4096}, 10, kFull, 1, false, 0.01}),
          describe({kGibbs, 3, {32768, 32768}, 4, kFull}),
          describe({kSwendsenWang, 2, {256, 256}, 8, kTiny}),
          describe({kSwendsenWang, 2, {4096, 4096}, 16, kQuick}),
          describe({kSwendsenWang, 2, {64, 64}, 20, kQuick, 1024, true}),
          describe({kSwendsenWang, 2, {16384, 16384}, 4, kFull}),
          describe({kSwendsenWang, 3, {4096, 4096}, 16, kFull})};
}

}  // namespace julesz::bench
