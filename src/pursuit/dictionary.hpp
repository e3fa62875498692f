#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "primitives/family_grid.hpp"
#include "pursuit/bands.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// What a cluster takes away from a patch before its histograms code the rest: the best primitive of a family, the
/// part in a subspace, or for a texture nothing.
struct Dictionary {
  std::string_view name = "texture";
  std::optional<FamilyGrid> family;
  int rank = 0;
  float least_share = 0;
  int top_speed = 0;
  double patch_bits = 0;  ///< Of a patch's geometry, velocity and amplitudes.
  double model_bits = 0;  ///< Of bases that were learned.
  std::vector<std::int16_t> bases;
  std::vector<Contrasts> contrasts;
  std::vector<int> starts;
  std::vector<std::int8_t> coarse_bases;

  [[nodiscard]] BasisGrid grid(const std::int16_t* held_bases, const Contrasts* held_contrasts) const;
};

using SharedDictionary = std::shared_ptr<const Dictionary>;

SharedDictionary family_dictionary(const Workers& workers, const Bands& bands, Family family);

/// `bases` holds orthonormal rows of `bands.terms`.
SharedDictionary subspace_dictionary(const Bands& bands, std::span<const float> bases);

/// What the dictionaries of all the families hold.
std::int64_t family_bytes(const Bands& bands);

}  // namespace julesz
