// Probabilities far below 2^-8, which a sampler that rounded them or stopped drawing early would miss.
#include "physics/simulation.hpp"

namespace julesz {
namespace {

/// The share of sites without the commonest label.
Estimate minority(const Model& model, std::int64_t sweeps) {
  const LatticeOptions options = model.options(1, 30, sweeps);
  const Estimate order = measure(options).magnetisation;
  const double scale = 1 - 1.0 / options.states;
  return {(1 - order.mean) * scale, order.standard_error * scale};
}

/// Counts the clusters drawn on a lattice whose labels are all 0.
double count_clusters(const Model& model) {
  Context context({.device = "cpu", .threads = 1});
  LatticeRun run;
  run.options = model.options(1, 0, 1);
  write_labels(run, 0, 0, std::vector<std::uint8_t>(model.size.width));
  const std::vector<std::uint32_t> roots = find_clusters(context, run, 0);
  double clusters = 0;
  for (std::size_t site = 0; site < roots.size(); ++site) clusters += roots[site] == site;
  return clusters;
}

TEST(RareEvents, AColdIsingLatticeHasYangsShareOfFlippedSpins) {
  for (const auto& [beta, precision] : {std::pair{0.75, 0.002}, {1.0, 0.005}, {1.5, 0.03}, {2.0, 0.2}}) {
    const Model model{kIsing, {1024, 512}, kTorus, beta};
    const double exact = (1 - *exact_values(model.options(1, 0, 1), beta)->magnetisation) / 2;
    expect_agreement(fmt::format("flipped spins at beta {}", beta), minority(model, 1500), exact, precision * exact);
  }
}

TEST(RareEvents, AColdPottsLatticeFollowsTheLowTemperatureSeries) {
  for (const auto& [states, beta] : {std::pair{3, 3.0}, {256, 4.0}}) {
    // Lone sites, then pairs of equal labels and of unequal. What is left out is well under the error.
    const double x = std::exp(-beta);
    const double exact = (states - 1) * (std::pow(x, 4) + 4 * std::pow(x, 6) + 4 * (states - 2) * std::pow(x, 7));
    const Model model{states, {512, 256}, kTorus, beta};
    expect_agreement(model.name() + " minority", minority(model, 1000), exact, 0.04 * exact);
  }
}

TEST(RareEvents, FreeSitesDefyAStrongFieldOfEitherSign) {
  for (const Model& model : {Model{kIsing, {512, 256}, kTorus, 1, 0, 4.5},
                             Model{kIsing, {512, 256}, kTorus, 1, 0, -4.5}, Model{5, {512, 256}, kTorus, 1, 0, 10}}) {
    const double odds = model.potts_states == kIsing ? std::exp(-9.0) : 4 * std::exp(-10.0);
    expect_agreement(model.name() + " minority", minority(model, 400), odds / (1 + odds), 0.02 * odds);
  }
}

TEST(RareEvents, SwendsenWangOpensAFewBondsWhenHot) {
  for (const double beta : {1e-3, 1e-4, 1e-5}) {
    const Model model{kIsing, {2048, 2048}, kTorus, beta, 1, 0, kSwendsenWang};
    // So few bonds close no loops, and each then joins two clusters.
    const auto sites = static_cast<double>(model.size.area());
    const double exact = -2 * sites * std::expm1(-2 * beta);
    expect_agreement(fmt::format("open bonds at beta {}", beta), {sites - count_clusters(model), std::sqrt(exact)},
                     exact, 0.1 * exact);
  }
}

TEST(RareEvents, SwendsenWangCutsAFewBondsWhenCold) {
  for (const double beta : {6.0, 9.0}) {
    const Model ring{3, {1 << 22, 1}, kTorus, beta, 1, 0, kSwendsenWang};
    const double exact = ring.size.width * std::exp(-beta);
    expect_agreement(fmt::format("cut bonds at beta {}", beta), {count_clusters(ring), std::sqrt(exact)}, exact,
                     0.1 * exact);
  }
}

}  // namespace
}  // namespace julesz
