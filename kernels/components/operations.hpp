// Connected components of a grid of bonds. A component's root is its least site, which no order of work can change.
#pragma once

#include <cstdint>

#include "kernels/common/word.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// For each lattice, a plane of bonds to the right and then one of bonds down: a bit for each site, in rows padded
/// with zeros to whole words. A bond from the last column or row wraps round. A lattice has at most 2^32 sites.
struct BondPlanes {
  std::uint32_t* words = nullptr;
  int width = 0;
  int height = 0;

  [[nodiscard]] JULESZ_RULE int row_words() const { return (width + 31) >> 5; }
  [[nodiscard]] JULESZ_RULE std::int64_t plane_words() const { return std::int64_t{height} * row_words(); }
  [[nodiscard]] JULESZ_RULE std::int64_t sites() const { return std::int64_t{width} * height; }
  [[nodiscard]] JULESZ_RULE std::uint32_t site(int x, int y) const { return static_cast<std::uint32_t>(y) * width + x; }

  [[nodiscard]] JULESZ_RULE std::uint32_t* right(int lattice, int y = 0) const {
    return words + lattice * 2 * plane_words() + std::int64_t{y} * row_words();
  }
  [[nodiscard]] JULESZ_RULE std::uint32_t* down(int lattice, int y = 0) const {
    return right(lattice, y) + plane_words();
  }
};

JULESZ_RULE bool has_bond(const std::uint32_t* row, int x) { return (row[x >> 5] >> (x & 31) & 1U) != 0; }

/// Bonds, and for each site of each lattice a lesser site of its component, or itself if it is the root.
struct Forest {
  BondPlanes bonds;
  std::uint32_t* parents;

  [[nodiscard]] JULESZ_RULE std::uint32_t* parents_in(int lattice) const { return parents + lattice * bonds.sites(); }
};

/// Makes every site's parent its root, in one lattice.
struct LabelComponents {
  static constexpr const char* kName = "components.label";
  Forest forest;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Grows one lattice's forest on the CPU, so that every site's grandparent is its root.
void link_components(const Workers& workers, const Forest& forest, int lattice);

}  // namespace julesz
