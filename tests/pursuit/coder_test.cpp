// The kernels that turn patches into lengths, against sums written out in double precision.
#include "pursuit/coder.hpp"

#include <array>
#include <numeric>

#include "pursuit/planted.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

/// The orthonormal DCT-II of one frame, by rows of vertical frequency.
std::vector<double> plain_dct(std::span<const std::uint8_t> pixels, int side) {
  std::vector<double> waves;
  for (int frequency = 0; frequency < side; ++frequency) {
    for (int place = 0; place < side; ++place) {
      waves.push_back(std::sqrt((frequency > 0 ? 2.0 : 1.0) / side) *
                      std::cos(std::numbers::pi * frequency * (2 * place + 1) / (2 * side)));
    }
  }
  std::vector<double> terms(pixels.size());
  for (int term = 0; term < side * side; ++term) {
    for (int pixel = 0; pixel < side * side; ++pixel) {
      terms[term] +=
          pixels[pixel] * waves[term / side * side + pixel / side] * waves[term % side * side + pixel % side];
    }
  }
  return terms;
}

/// Planted patches on a device, with their DCT.
struct HeldPatches {
  HeldPatches(Context& context, const Bands& bands, const Planter& planter)
      : scheduler(context.scheduler()),
        count(static_cast<int>(planter.values.size()) / bands.pixels()),
        pixels(scheduler.upload(planter.values)),
        coder(scheduler, bands, 1, 1),
        transformed(coder.transform({RowType::kByte, pixels.data(), count, bands.pixels()}, count)) {}

  [[nodiscard]] Counted counted(const SharedDictionary& dictionary) const {
    return coder.count(transformed, count, HeldDictionary(scheduler, dictionary));
  }

  Scheduler& scheduler;
  int count;
  Buffer<std::uint8_t> pixels;
  Coder coder;
  Transformed transformed;
};

class Coding : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(Coding);

TEST_P(Coding, TermsAreTheRoundedDct) {
  for (const int side : {5, 16, 19}) {
    const Bands bands(side, 1);
    Planter planter(side);
    for (const Source source : {Source::kGrain, Source::kEdge, Source::kStreaks}) planter.plant(source);
    const std::vector found = same_as_scalar([&](Context& context) {
      return context.scheduler().download(HeldPatches(context, bands, planter).transformed.terms);
    });
    const std::int64_t area = bands.pixels();
    for (std::int64_t patch = 0; patch < 3; ++patch) {
      const std::vector exact = plain_dct(std::span(planter.values).subspan(patch * area, area), side);
      for (int term = 0; term < area; ++term) {
        const auto [down, across] = std::div(int{bands.order[term]}, round_up(side, kCosinePitchUnit));
        ASSERT_NEAR(found[patch * bands.terms + term], exact[down * side + across], 0.501) << "side " << side;
      }
    }
  }
}

TEST_P(Coding, FloatsAreMeasuredFromALevelOfTheirOwnBrick) {
  const Bands bands(4, 2);
  for (const int channels : {1, 3}) {
    // Two flat frames, 40 apart.
    std::vector<float> brick(16 * channels, 30000);
    brick.resize(32 * channels, 30040);
    const std::vector found = same_as_scalar([&](Context& context) {
      Scheduler& scheduler = context.scheduler();
      const Buffer<float> held = scheduler.upload(brick);
      const Coder coder(scheduler, bands, channels, 2);
      return scheduler.download(coder.transform({RowType::kFloat, held.data(), 1, 32 * channels}, 1).terms);
    });
    std::vector<std::int16_t> expected(2 * bands.terms);
    expected[bands.terms] = 4 * 40 * 2;
    EXPECT_EQ(found, expected);
  }
}

TEST_P(Coding, ALengthIsTheSumOverTermsOfTheLogOfIntegersOverShare) {
  constexpr std::array kBinEnds{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, 1024};
  constexpr int kCount = 45;
  const Bands bands(16, 1);
  Planter planter(16);
  for (int patch = 0; patch < kCount; ++patch) planter.plant(static_cast<Source>(patch % 5));
  const HeldPatches patches(context(), bands, planter);
  const std::vector terms = patches.scheduler.download(patches.transformed.terms);
  const auto for_each_term = [&](std::int64_t patch, const auto& body) {
    for (int term = 1; term < 256; ++term) {
      body(std::ranges::upper_bound(bands.ends, term) - bands.ends.begin(),
           std::ranges::upper_bound(kBinEnds, std::abs(terms[patch * 256 + term])) - kBinEnds.begin());
    }
  };
  std::array<std::array<double, 16>, 12> histograms{};
  std::vector<std::int64_t> beyond(192);
  for (int patch = 0; patch < kCount; ++patch) {
    for_each_term(patch, [&](std::int64_t band, std::int64_t bin) {
      ++histograms[band][bin];
      while (bin-- > 0) ++beyond[band * 16 + bin];
    });
  }
  const Code code{std::make_shared<const Dictionary>(), fit_histograms(bands, beyond, kCount)};

  const auto held_lengths = patches.scheduler.allocate<int>(kCount);
  patches.coder.measure(patches.counted(code.dictionary).counts, HeldCodes(patches.scheduler, {&code, 1}),
                        held_lengths.data());

  const std::vector lengths = patches.scheduler.download(held_lengths);
  for (int patch = 0; patch < kCount; ++patch) {
    double bits = 1;  // Of the label.
    for_each_term(patch, [&](std::int64_t band, std::int64_t bin) {
      const double integers = bin == 0 ? 1 : 2 * (kBinEnds.at(bin) - kBinEnds.at(bin - 1));
      bits +=
          std::log2(integers * std::reduce(histograms[band].begin(), histograms[band].end()) / histograms[band][bin]);
    });
    // Costs are rounded up, and empty bins keep a little probability.
    EXPECT_NEAR(static_cast<double>(lengths[patch]) / kPartsPerBit, bits + 0.5, 0.5) << patch;
  }
}

TEST_P(Coding, TheClimbFindsNearlyTheBestOfAllGeometries) {
  constexpr int kCount = 19;
  const Bands bands(8, 1);
  for (const auto& [family, source] : {std::pair{Family::kEdge, Source::kEdge}, std::pair{Family::kBar, Source::kBar},
                                       std::pair{Family::kCorner, Source::kCorner}}) {
    const SharedDictionary dictionary = family_dictionary(context().scheduler().workers(), bands, family);
    Planter planter(8);
    for (int patch = 0; patch < kCount; ++patch) planter.plant(source);
    const std::vector fits = same_as_scalar([&](Context& context) {
      return context.scheduler().download(HeldPatches(context, bands, planter).counted(dictionary).fits);
    });
    const HeldPatches patches(context(), bands, planter);
    const std::vector terms = patches.scheduler.download(patches.transformed.terms);
    double shortfall = 0;
    for (std::int64_t patch = 0; patch < kCount; ++patch) {
      const auto product = [&](const std::int16_t* row) {
        return std::inner_product(row + 1, row + 64, &terms[patch * 64 + 1], 0.0);
      };
      std::vector<double> shares(dictionary->family->size());
      for (std::size_t basis = 0; basis < shares.size() * dictionary->rank; ++basis) {
        shares[basis / dictionary->rank] += std::pow(product(&dictionary->bases[basis * 64]) / (1 << kBasisBits), 2);
      }
      const double energy = product(&terms[patch * 64]);
      EXPECT_NEAR(fits[patch].share, shares.at(fits[patch].geometry) / energy, 1e-5);
      shortfall += std::ranges::max(shares) / energy - fits[patch].share;
    }
    EXPECT_LT(shortfall / kCount, 0.01) << dictionary->name;
  }
}

}  // namespace
}  // namespace julesz::testing
