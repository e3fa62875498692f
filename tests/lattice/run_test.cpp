#include <gmock/gmock.h>

#include <cmath>

#include "julesz/errors.hpp"
#include "julesz/lattice.hpp"

namespace julesz {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum LatticeSampler;

class LatticeRunTest : public ::testing::Test {
 protected:
  LatticeRun finished(const LatticeOptions& options) {
    LatticeRun run{options};
    advance(context, run);
    return run;
  }

  Context context{{.device = "cpu"}};
};

TEST_F(LatticeRunTest, PausesChangeNothing) {
  for (const LatticeSampler sampler : {kGibbs, kSwendsenWang}) {
    LatticeRun run{
        {.size = {200, 201}, .betas = {0.4}, .sampler = sampler, .burn_in = 11, .sweeps = 50, .measure_every = 3}};
    int calls = 0;
    for (; !run.finished(); ++calls) advance(context, run, {.after = Seconds(0)});
    EXPECT_GT(calls, 5);
    EXPECT_EQ(run.series.size(), 16);
    EXPECT_TRUE(run == finished(run.options));
  }
}

TEST_F(LatticeRunTest, AColdRunEndsOnTheSideOfItsField) {
  for (const double field : {-0.05, 0.05}) {
    const LatticeRun run = finished({.size = {45, 33}, .field = field, .betas = {0.6}, .sweeps = 20});
    EXPECT_GT(run.series.back().magnetisation * std::copysign(1, field), 0.9);
  }
}

TEST_F(LatticeRunTest, MeasuringLessOftenPicksFromTheSameSeries) {
  // The tallies of this many lattices and states fill a batch long before its time is up.
  LatticeOptions options{
      .model = SpinModel::kPotts, .states = 256, .size = {4, 2}, .betas = {3}, .replicas = 300, .sweeps = 60};
  const LatticeRun every = finished(options);
  options.burn_in = 10;
  options.sweeps = 50;
  options.measure_every = 4;
  const LatticeRun fourth = finished(options);
  ASSERT_EQ(fourth.series.size(), 12 * 300);
  for (int i = 0; i < 12 * 300; ++i) ASSERT_EQ(fourth.series[i], every.series[(13 + i / 300 * 4) * 300 + i % 300]);
}

TEST_F(LatticeRunTest, CancellingLeavesTheRunAsItWas) {
  std::atomic<bool> cancel = false;
  Context cancellable({.device = "cpu", .progress = [&](double) { cancel = true; }, .cancel = &cancel});
  LatticeRun run = finished({.size = {512, 512}, .betas = {0.4}, .sweeps = 3});
  run.options.sweeps = 1000;
  const LatticeRun before = run;
  EXPECT_THROW(advance(cancellable, run), Cancelled);
  EXPECT_TRUE(run == before);
}

TEST_F(LatticeRunTest, StartsFromWrittenLabels) {
  // Wide stripes cannot move when it is this cold.
  LatticeRun run{{.model = SpinModel::kPotts, .states = 7, .size = {37, 9}, .betas = {40}, .replicas = 2, .sweeps = 5}};
  const std::vector<std::uint8_t> stripe(std::size_t{37} * 4, 6);
  write_labels(run, 1, 3, stripe);
  advance(context, run);
  std::vector<std::uint8_t> found(stripe.size());
  read_labels(run, 1, 3, found);
  EXPECT_EQ(found, stripe);
  EXPECT_DOUBLE_EQ(run.series[8].energy, -2);
  EXPECT_DOUBLE_EQ(run.series[9].energy, -2 + 2.0 / 9);
  EXPECT_THROW(write_labels(run, 1, 6, stripe), InvalidArgument);
  EXPECT_THROW(write_labels(run, 2, 0, stripe), InvalidArgument);
  EXPECT_THROW(write_labels(run, 0, 0, std::vector<std::uint8_t>(37, 7)), InvalidArgument);
}

TEST_F(LatticeRunTest, RefusesBadOptionsByName) {
  const auto refuses = [&](const LatticeOptions& options, const char* cause) {
    EXPECT_THAT([&] { finished(options); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  };
  refuses({.size = {8, 8}}, "beta is needed");
  refuses({.size = {8, 0}, .betas = {1}}, "height");
  refuses({.size = {1 << 20, 1 << 20}, .betas = {1}}, "too large");
  refuses({.states = 3, .size = {8, 8}, .betas = {1}}, "Ising");
  refuses({.model = SpinModel::kPotts, .states = 257, .size = {8, 8}, .betas = {1}}, "states");
  refuses({.size = {8, 8}, .betas = {std::nan("")}}, "beta");
  refuses({.size = {8, 8}, .field = std::nan(""), .betas = {1}}, "field");
  refuses({.size = {8, 8}, .betas = {1, 2}, .replicas = 40000}, "replicas");
  refuses({.size = {8, 8}, .field = 0.1, .betas = {1}, .sampler = kSwendsenWang}, "field");
  refuses({.size = {8, 8}, .coupling = -1, .betas = {1}, .sampler = kSwendsenWang}, "negative coupling");
  refuses({.size = {65537, 65536}, .betas = {1}, .sampler = kSwendsenWang}, "at most");
  EXPECT_THROW(finished({.size = {8, 8}, .betas = {1}, .replicas = 65535, .sweeps = kMaxSweeps}), OutOfMemory);
}

TEST_F(LatticeRunTest, RefusesLabelsThatTheLatticeCannotHold) {
  LatticeRun potts = finished({.model = SpinModel::kPotts, .states = 3, .size = {4, 4}, .betas = {1}, .sweeps = 1});
  potts.packed_labels[0] = 3;
  EXPECT_THROW(validate(potts), InvalidArgument);
  LatticeRun ising = finished({.size = {4, 4}, .betas = {1}, .sweeps = 1});
  ising.packed_labels[0] = 1U << 4U;
  EXPECT_THROW(validate(ising), InvalidArgument);
}

}  // namespace
}  // namespace julesz
