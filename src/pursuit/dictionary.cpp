#include "pursuit/dictionary.hpp"

#include <algorithm>
#include <cmath>

#include "primitives/orthonormal.hpp"

namespace julesz {
namespace {

// A patch lies near a manifold only if the manifold explains this share of its variance. Without the bound, an explicit
// cluster would also collect textures that merely suit the histograms of its residual.
constexpr float kPrimitiveShare = 0.7F;
constexpr float kSubspaceShare = 0.9F;
/// In pixels a frame, in a patch of 16.
constexpr int kTopSpeed = 4;
constexpr int kBitsPerBasisValue = 8;

template <class Integer>
void quantise(std::span<const float> values, int unit, Integer* out) {
  std::ranges::transform(values, out, [unit](float value) {
    return static_cast<Integer>(round_within(value * static_cast<float>(unit), -unit, unit));
  });
}

/// `length` terms from `first` of each region but the first, which with the mean left out adds nothing.
std::vector<float> region_terms(const Bands& bands, const Primitive& primitive, int first, int length) {
  const std::vector images = region_images(primitive, bands.side);
  const std::int64_t area = std::int64_t{bands.side} * bands.side;
  std::vector<float> rows;
  for (int region = 1; region < region_count(primitive.family); ++region) {
    const std::vector terms = bands.transform(std::span(images).subspan(region * area, area));
    rows.append_range(std::span(terms).subspan(first, length));
  }
  return rows;
}

Contrasts contrasts_of(const Triangle& triangle) {
  const std::vector of_first = triangle.weights_for(std::array{1.0F, 0.0F});
  const std::vector of_second = triangle.weights_for(std::array{0.0F, 1.0F});
  return {.first_by_first = of_first[0], .first_by_second = of_second[0], .second_by_second = of_second[1]};
}

}  // namespace

BasisGrid Dictionary::grid(const std::int16_t* held_bases, const Contrasts* held_contrasts) const {
  const auto [x, y, angle, form] = family ? family->axes() : std::array{1, 1, 1, 1};
  const LevelRule rule = contrasts.empty()                  ? LevelRule::kAny
                         : family->family() == Family::kBar ? LevelRule::kRidge
                                                            : LevelRule::kDistinct;
  return {{x, y, angle, form}, rank, top_speed, held_bases, rule, held_contrasts};
}

SharedDictionary family_dictionary(const Workers& workers, const Bands& bands, Family family) {
  const FamilyGrid grid(family, bands.side);
  Dictionary made{.name = name_of(family),
                  .family = grid,
                  .rank = region_count(family) - 1,
                  .least_share = kPrimitiveShare,
                  .starts = grid.starts()};
  made.patch_bits = std::log2(grid.size()) + made.rank * bands.frames * kAmplitudeBits;
  if (bands.frames > 1) {
    made.top_speed = static_cast<int>(kTopSpeed / FamilyGrid(family, 16).step());
    made.patch_bits += (grid.axes()[1] > 1 ? 2 : 1) * std::log2(2 * made.top_speed + 1);
  }

  const std::int64_t per_geometry = std::int64_t{made.rank} * bands.terms;
  made.bases.resize(grid.size() * per_geometry);
  made.contrasts.resize(made.rank == 2 ? grid.size() : 0);
  constexpr int kGeometriesPerTask = 64;
  workers.for_each_range(grid.size(), kGeometriesPerTask, [&](std::int64_t begin, std::int64_t end) {
    for (auto geometry = static_cast<int>(begin); geometry < end; ++geometry) {
      std::vector rows = region_terms(bands, grid.at(geometry), 0, bands.terms);
      const Triangle triangle = orthonormalise(rows, bands.terms);
      quantise(rows, 1 << kBasisBits, &made.bases[geometry * per_geometry]);
      if (made.rank == 2) made.contrasts[geometry] = contrasts_of(triangle);
    }
  });

  made.coarse_bases.resize(round_up(std::ssize(made.starts) * made.rank, kCoarseGroup) * kCoarseTerms);
  for (std::size_t start = 0; start < made.starts.size(); ++start) {
    std::vector rows = region_terms(bands, grid.at(made.starts[start]), bands.terms, kCoarseTerms);
    orthonormalise(rows, kCoarseTerms);
    quantise(rows, INT8_MAX, &made.coarse_bases[start * rows.size()]);
  }
  return std::make_shared<const Dictionary>(std::move(made));
}

SharedDictionary subspace_dictionary(const Bands& bands, std::span<const float> bases) {
  Dictionary made{.name = "subspace",
                  .rank = static_cast<int>(std::ssize(bases) / bands.terms),
                  .least_share = kSubspaceShare,
                  .bases = std::vector<std::int16_t>(bases.size())};
  made.patch_bits = made.rank * bands.frames * kAmplitudeBits;
  made.model_bits = made.rank * bands.side * bands.side * kBitsPerBasisValue;
  quantise(bases, 1 << kBasisBits, made.bases.data());
  return std::make_shared<const Dictionary>(std::move(made));
}

std::int64_t family_bytes(const Bands& bands) {
  std::int64_t bytes = 0;
  for (const Family family : kFamilies) {
    const std::int64_t per_basis = std::int64_t{bands.terms} * sizeof(std::int16_t) + sizeof(Contrasts);
    bytes += std::int64_t{FamilyGrid(family, bands.side).size()} * (region_count(family) - 1) * per_basis +
             std::int64_t{kMaxStarts} * kCoarseTerms;
  }
  return bytes;
}

}  // namespace julesz
