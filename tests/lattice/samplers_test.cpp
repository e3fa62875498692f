// Ties every device to the scalar CPU, whose statistics the physics tests check.
#include <algorithm>

#include "julesz/lattice.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using enum SpinModel;
using enum LatticeSampler;

/// Straight from the labels.
Observation recount(const LatticeRun& run, int lattice) {
  const LatticeOptions& options = run.options;
  const auto [width, height] = options.size;
  std::vector<std::uint8_t> labels(options.size.area());
  read_labels(run, lattice, 0, labels);
  const double unlike = options.model == kIsing ? -1 : 0;
  const bool wraps = options.edges == Edges::kPeriodic;
  double energy = 0;
  std::vector<double> shares(options.states);
  for (int site = 0; site < options.size.area(); ++site) {
    const int x = site % width;
    const int y = site / width;
    const auto term = [&](int other) { return labels[site] == other ? 1 : unlike; };
    if (x + 1 < width || (wraps && width > 1)) energy -= options.coupling * term(labels[y * width + (x + 1) % width]);
    if (y + 1 < height || (wraps && height > 1))
      energy -= options.coupling * term(labels[(y + 1) % height * width + x]);
    energy -= options.field * term(0);
    shares[labels[site]] += 1.0 / width / height;
  }
  return {energy / width / height, options.model == kIsing
                                       ? shares[0] - shares[1]
                                       : (options.states * std::ranges::max(shares) - 1) / (options.states - 1)};
}

class Samplers : public DeviceTest {
 protected:
  void check(const LatticeOptions& options) {
    SCOPED_TRACE(std::to_string(options.size.width) + "x" + std::to_string(options.size.height));
    const LatticeRun run = same_as_scalar([&](Context& context) {
      LatticeRun fresh{options};
      advance(context, fresh);
      return fresh;
    });
    validate(run);
    for (int lattice = 0; lattice < options.lattices(); ++lattice) {
      const Observation last = run.series.end()[lattice - options.lattices()];
      const Observation expected = recount(run, lattice);
      EXPECT_NEAR(last.energy, expected.energy, 1e-9);
      EXPECT_NEAR(last.magnetisation, expected.magnetisation, 1e-9);
    }
  }

  /// Sides on both sides of a word and a vector, odd and even, and a lattice too large for one block.
  void check_shapes(LatticeOptions options, Size large) {
    options.start = LatticeStart::kRandom;
    options.seed = 0x1234'5678'9abc'def0;
    options.burn_in = 1;
    options.sweeps = 4;
    options.measure_every = 2;
    for (const Edges edges : {Edges::kPeriodic, Edges::kOpen}) {
      options.edges = edges;
      for (const Size size :
           {Size{1, 1}, {1, 6}, {7, 1}, {2, 2}, {3, 3}, {32, 4}, {33, 6}, {70, 5}, {610, 4}, {4, 600}}) {
        options.size = size;
        options.replicas = size.width == 33 ? 5 : 1;
        check(options);
      }
    }
    options.betas.pop_back();
    options.sweeps = 2;
    options.edges = Edges::kPeriodic;
    for (const Size size : {large, {large.width + 1, large.height + 1}}) {
      options.size = size;
      check(options);
    }
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(Samplers);

TEST_P(Samplers, IsingGibbs) { check_shapes({.betas = {0.44, 0.2}}, {1090, 302}); }
TEST_P(Samplers, IsingGibbsInAField) { check_shapes({.coupling = -1, .field = 0.7, .betas = {0.3, 2}}, {1090, 130}); }
TEST_P(Samplers, PottsGibbs) { check_shapes({.model = kPotts, .states = 3, .betas = {1, 0}}, {330, 130}); }
TEST_P(Samplers, PottsGibbsWithEveryByte) {
  check_shapes({.model = kPotts, .states = 256, .betas = {4, 2}}, {200, 90});
}
TEST_P(Samplers, PottsGibbsInAField) {
  check_shapes({.model = kPotts, .states = 5, .coupling = -1, .field = -0.5, .betas = {1, 9}}, {200, 90});
}
TEST_P(Samplers, IsingClusters) { check_shapes({.betas = {0.44, 0.9}, .sampler = kSwendsenWang}, {330, 230}); }
TEST_P(Samplers, PottsClusters) {
  check_shapes({.model = kPotts, .states = 3, .betas = {1.3, 0.5}, .sampler = kSwendsenWang}, {200, 90});
}

TEST_P(Samplers, FoundClustersAreThoseThatTheNextSweepRelabels) {
  const auto [clusters, before, after] = same_as_scalar([](Context& context) {
    LatticeRun run{
        {.model = kPotts, .states = 200, .size = {75, 70}, .betas = {9, 0.8}, .sampler = kSwendsenWang, .sweeps = 1}};
    std::vector<std::uint8_t> first(run.options.size.area());
    std::vector<std::uint8_t> second(first.size());
    advance(context, run);
    read_labels(run, 1, 0, first);
    const std::vector<std::uint32_t> roots = find_clusters(context, run, 1);
    run.options.sweeps = 2;
    advance(context, run);
    read_labels(run, 1, 0, second);
    return std::tuple{roots, first, second};
  });
  int joined = 0;
  for (std::size_t site = 0; site < clusters.size(); ++site) {
    ASSERT_EQ(before[site], before[clusters[site]]);
    ASSERT_EQ(after[site], after[clusters[site]]);
    joined += clusters[site] != site ? 1 : 0;
  }
  EXPECT_GT(joined, 2000);
  EXPECT_LT(joined, 5000);
}

}  // namespace
}  // namespace julesz::testing
