#include "julesz/lattice_io.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/folder_test.hpp"
#include "julesz/errors.hpp"

namespace julesz::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::EndsWith;

using LatticeFiles = FolderTest;

std::vector<std::uint8_t> bytes_of(const Image& image) {
  const auto* const pixels = static_cast<const std::uint8_t*>(image.view().pixels);
  return {pixels, pixels + image.view().bytes()};
}

/// A finished run of single sites, whose series the test fills in.
LatticeRun measured(LatticeOptions options) {
  options.size = {1, 1};
  LatticeRun run{.options = options};
  write_labels(run, 0, 0, std::array<std::uint8_t, 1>{});
  run.sweeps_done = options.total_sweeps();
  run.series.resize(options.measurements_after(run.sweeps_done) * options.lattices());
  return run;
}

TEST_F(LatticeFiles, TheSeriesHasARowForEachMeasurementOfEachLattice) {
  LatticeRun run = measured({.betas = {0.1, 2}, .replicas = 2, .burn_in = 5, .sweeps = 7, .measure_every = 3});
  run.series[1] = {0.1 + 0.2, -1};
  run.series[6] = {-0.0, 0.5};
  write_series("series.csv", run);
  EXPECT_EQ(contents("series.csv"),
            "sweep,beta,replica,energy,magnetisation\n"
            "8,0.1,0,0,0\n8,0.1,1,0.30000000000000004,-1\n8,2,0,0,0\n8,2,1,0,0\n"
            "11,0.1,0,0,0\n11,0.1,1,0,0\n11,2,0,0,0.5\n11,2,1,0,0\n");
}

TEST_F(LatticeFiles, ALongSeriesLosesNoRowBetweenPieces) {
  write_series("series.csv", measured({.betas = {1}, .sweeps = 300'000}));
  const std::string text = contents("series.csv");
  EXPECT_EQ(std::ranges::count(text, '\n'), 300'001);
  EXPECT_THAT(text, EndsWith("\n300000,1,0,0,0\n"));
}

TEST(LatticePictures, SeveralLatticesMakeASheet) {
  LatticeRun run{.options = {.size = {2, 1}, .betas = {0, 1, 2}}};
  write_labels(run, 1, 0, std::array<std::uint8_t, 2>{1, 0});
  write_labels(run, 2, 0, std::array<std::uint8_t, 2>{0, 1});
  const Image image = draw_labels(run, {});
  ASSERT_EQ(image.size(), (Size{8, 6}));
  const std::vector<std::uint8_t> pixels = bytes_of(image);
  EXPECT_THAT(std::vector(pixels.begin(), pixels.begin() + 8), ElementsAre(255, 255, 160, 160, 160, 160, 0, 255));
  EXPECT_THAT(std::vector(pixels.end() - 8, pixels.end()), ElementsAre(255, 0, 160, 160, 160, 160, 160, 160));
}

TEST(LatticePictures, EveryLabelHasItsOwnColourAndGrey) {
  LatticeRun run{.options = {.model = SpinModel::kPotts, .states = kMaxStates, .size = {16, 16}, .betas = {1}}};
  std::array<std::uint8_t, kMaxStates> labels{};
  std::iota(labels.begin(), labels.end(), 0);
  write_labels(run, 0, 0, labels);
  for (const int channels : {1, 3}) {
    const std::vector<std::uint8_t> pixels = bytes_of(draw_labels(run, {.channels = channels}));
    std::set<std::string> colours;
    for (auto pixel = pixels.begin(); pixel != pixels.end(); pixel += channels)
      colours.emplace(pixel, pixel + channels);
    EXPECT_EQ(std::ssize(colours), kMaxStates);
  }
}

TEST(LatticePictures, AColdLatticesClustersAreItsDomains) {
  LatticeRun run{.options = {.size = {6, 1}, .edges = Edges::kOpen, .betas = {40}}};
  write_labels(run, 0, 0, std::array<std::uint8_t, 6>{0, 0, 1, 1, 0, 0});
  Context context({.device = "cpu"});
  const std::vector<std::uint8_t> pixels = bytes_of(draw_clusters(context, run, {}));
  EXPECT_THAT(pixels, ElementsAre(pixels[0], pixels[0], pixels[2], pixels[2], pixels[4], pixels[4]));
  EXPECT_EQ(std::set(pixels.begin(), pixels.end()).size(), 3U);
}

TEST(LatticePlots, TheAutocorrelationOfAWaveIsACosine) {
  LatticeRun run = measured({.betas = {1}, .replicas = 2, .sweeps = 30'000, .measure_every = 3});
  for (int index = 0; index < 10'000; ++index) {
    for (const int replica : {0, 1}) run.series[2 * index + replica].energy = std::sin(0.1 * index + replica) - 1;
  }
  const Curve curve = plot_runs({&run, 1}).panels.at(2).curves.at(0);
  ASSERT_GT(curve.x.size(), 10U);
  for (std::size_t index = 0; index < curve.x.size(); ++index) {
    EXPECT_THAT(curve.y[index], DoubleNear(std::cos(0.1 * curve.x[index] / 3), 0.01));
  }
}

TEST(LatticePlots, OnlyLikeRunsShareAPlot) {
  EXPECT_THROW(plot_runs({}), InvalidArgument);
  EXPECT_THROW(plot_runs(std::array{measured({.betas = {1}}), measured({.betas = {1, 2}})}), InvalidArgument);
}

}  // namespace
}  // namespace julesz::testing
