// Lattices too large to enumerate, against exact solutions and published values.
#include "physics/simulation.hpp"

namespace julesz {
namespace {

const double kCritical = critical_beta(SpinModel::kIsing, 2, 1);

Estimate difference(const Estimate& left, const Estimate& right) {
  return {left.mean - right.mean, std::hypot(left.standard_error, right.standard_error)};
}

class Kaufman : public testing::TestWithParam<Model> {};

TEST_P(Kaufman, GivesTheEnergyAndSpecificHeat) {
  const Model& model = GetParam();
  const LatticeOptions options = model.options(4, 2000, model.sampler == kGibbs ? 60'000 : 8000);
  const LatticeSummary summary = measure(options);
  const ExactValues exact = exact_values(options, model.beta).value();
  ASSERT_TRUE(exact.finite_size);
  expect_agreement(model.name() + " energy", summary.energy, *exact.energy, 0.004);
  expect_agreement(model.name() + " specific heat", summary.specific_heat, *exact.specific_heat, 0.05);
}

INSTANTIATE_TEST_SUITE_P(Physics, Kaufman,
                         testing::ValuesIn(with_each_sampler({
                             {kIsing, {16, 16}, kTorus, kCritical},
                             {kIsing, {32, 32}, kTorus, kCritical},
                             {kIsing, {35, 21}, kTorus, kCritical},
                             {kIsing, {18, 12}, kTorus, kCritical, -1},
                             {2, {17, 16}, kTorus, 2 * kCritical},
                         })),
                         name_of);

TEST(Theory, LargeLatticesHaveOnsagersEnergyAndYangsMagnetisation) {
  for (const Model& model :
       with_each_sampler({{kIsing, {256, 256}, kTorus, 0.5}, {kIsing, {301, 203}, kTorus, 0.35}})) {
    LatticeOptions options = model.options(1, 200, model.sampler == kGibbs ? 10'000 : 1500);
    const LatticeSummary summary = measure(options);
    options.edges = kOpen;  // Asks for the infinite lattice's values.
    const ExactValues exact = exact_values(options, model.beta).value();
    expect_agreement(model.name() + " energy", summary.energy, *exact.energy, 6e-4);
    if (model.beta > kCritical)
      expect_agreement(model.name() + " magnetisation", summary.magnetisation, *exact.magnetisation, 4e-4);
  }
}

TEST(Theory, TheCriticalBinderCumulantIsSalasAndSokals) {
  const Model model{kIsing, {32, 32}, kTorus, kCritical, 1, 0, kSwendsenWang};
  expect_agreement("Binder cumulant", measure(model.options(4, 200, 25'000)).binder_cumulant, 0.61069, 0.0015);
}

TEST(Theory, SwendsenWangDecorrelatesAsPublishedAndFarFasterThanGibbs) {
  for (const auto& [side, published] : {std::pair{16, 3.26}, {32, 4.02}, {64, 4.90}}) {
    const Model model{kIsing, {side, side}, kTorus, kCritical, 1, 0, kSwendsenWang};
    const double time = measure(model.options(1, 200, 50'000)).energy.autocorrelation_time;
    fmt::print("autocorrelation time at side {}: {:.2f}, published {}\n", side, time, published);
    EXPECT_NEAR(time / published, 1, 0.15);
  }
  const Model gibbs{kIsing, {64, 64}, kTorus, kCritical};
  EXPECT_GT(measure(gibbs.options(1, 20'000, 300'000)).magnetisation.autocorrelation_time, 200);
}

TEST(Theory, ThreeStatePottsTendsToItsCriticalEnergy) {
  const auto energy = [](int side) {
    const Model model{3, {side, side}, kTorus, critical_beta(SpinModel::kPotts, 3, 1), 1, 0, kSwendsenWang};
    return measure(model.options(1, 1000, 50'000)).energy;
  };
  // A torus differs from the infinite lattice as side^(1 / nu - 2), and nu is 5/6.
  const double ratio = std::pow(4, -0.8);
  const Estimate small = energy(16);
  const Estimate large = energy(64);
  const Estimate limit{(large.mean - ratio * small.mean) / (1 - ratio),
                       std::hypot(large.standard_error, ratio * small.standard_error) / (1 - ratio)};
  expect_agreement("Potts's critical energy", limit, -1 - 1 / std::sqrt(3.0), 0.003);
}

TEST(Theory, TheSamplersAgreeOnCriticalPotts) {
  for (const int states : {3, 4, 5}) {
    Model model{states, {10, 9}, kTorus, critical_beta(SpinModel::kPotts, states, 1)};
    const LatticeSummary gibbs = measure(model.options(4, 2000, 40'000));
    model.sampler = kSwendsenWang;
    const LatticeSummary clusters = measure(model.options(4, 2000, 20'000));
    expect_agreement(model.name() + " energy less Gibbs's", difference(clusters.energy, gibbs.energy), 0, 0.015);
    expect_agreement(model.name() + " order less Gibbs's", difference(clusters.magnetisation, gibbs.magnetisation), 0,
                     0.015);
  }
}

TEST(Theory, TwoStatePottsIsIsingWithTwiceTheCouplingAndField) {
  constexpr double kField = -0.05;
  const LatticeSummary ising = measure(Model{kIsing, {40, 25}, kTorus, 0.4, 1, kField}.options(4, 1000, 20'000));
  const LatticeSummary potts = measure(Model{2, {40, 25}, kTorus, 0.4, 2, 2 * kField}.options(4, 1000, 20'000));
  expect_agreement("energy, Ising less Potts", difference(ising.energy, potts.energy), 2 + kField, 0.003);
  expect_agreement("magnetisation, Ising less Potts", difference(ising.magnetisation, potts.magnetisation), 0, 0.004);
  expect_agreement("specific heat, Ising less Potts", difference(ising.specific_heat, potts.specific_heat), 0, 0.04);
}

}  // namespace
}  // namespace julesz
