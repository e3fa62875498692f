// Every run in this folder is seeded, so a test that passes once always does. Limits are some four standard errors.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "julesz/lattice_statistics.hpp"

namespace julesz {

constexpr LatticeSampler kGibbs = LatticeSampler::kGibbs;
constexpr LatticeSampler kSwendsenWang = LatticeSampler::kSwendsenWang;
constexpr double kMaxDeviation = 4;

inline LatticeRun simulate(const LatticeOptions& options) {
  Context context({.device = "cpu", .threads = 1});
  LatticeRun run;
  run.options = options;
  advance(context, run);
  return run;
}

inline LatticeSummary measure(const LatticeOptions& options) {
  LatticeSummary summary = summarise(simulate(options)).at(0);
  EXPECT_EQ(summary.warning, "");
  return summary;
}

/// Also prints the figures. `precision` bounds the error, so that a noisy estimate cannot pass.
inline void expect_agreement(std::string_view name, const Estimate& estimate, double exact, double precision) {
  fmt::print("{:<44} {:>14.7g} +- {:<9.2g} expected {:.7g}\n", name, estimate.mean, estimate.standard_error, exact);
  EXPECT_NEAR(estimate.mean, exact, kMaxDeviation * estimate.standard_error) << name;
  EXPECT_LT(estimate.standard_error, precision) << name;
}

/// A model at one temperature, briefly enough for a table of them.
struct Model {
  int potts_states = 0;  ///< 0 means Ising.
  Size size;
  Edges edges = Edges::kPeriodic;
  double beta = 0;
  double coupling = 1;
  double field = 0;
  LatticeSampler sampler = kGibbs;

  [[nodiscard]] std::string name() const {
    return fmt::format("{}_{}_{}x{}{}{}{}", sampler == kGibbs ? "Gibbs" : "SwendsenWang",
                       potts_states == 0 ? "Ising" : fmt::format("Potts{}", potts_states), size.width, size.height,
                       edges == Edges::kOpen ? "_Open" : "", coupling < 0 ? "_Repelling" : "",
                       field > 0   ? "_FieldUp"
                       : field < 0 ? "_FieldDown"
                                   : "");
  }

  [[nodiscard]] LatticeOptions options(int replicas, std::int64_t burn_in, std::int64_t sweeps,
                                       std::int64_t measure_every = 1) const {
    // Each model has its own seed, so that the tests are independent.
    std::uint64_t seed = 0;
    for (const char letter : name()) seed = seed * 131 + letter;
    return {.model = potts_states == 0 ? SpinModel::kIsing : SpinModel::kPotts,
            .states = potts_states == 0 ? 2 : potts_states,
            .size = size,
            .edges = edges,
            .coupling = coupling,
            .field = field,
            .betas = {beta},
            .replicas = replicas,
            .sampler = sampler,
            .burn_in = burn_in,
            .sweeps = sweeps,
            .measure_every = measure_every,
            .seed = seed};
  }
};

constexpr int kIsing = 0;
constexpr Edges kTorus = Edges::kPeriodic;
constexpr Edges kOpen = Edges::kOpen;

/// Each model with Gibbs, and with Swendsen-Wang too where that applies.
inline std::vector<Model> with_each_sampler(std::initializer_list<Model> models) {
  std::vector<Model> all;
  for (Model model : models) {
    all.push_back(model);
    model.sampler = kSwendsenWang;
    if (model.field == 0 && model.coupling >= 0) all.push_back(model);
  }
  return all;
}

inline std::string name_of(const testing::TestParamInfo<Model>& info) { return info.param.name(); }

}  // namespace julesz
