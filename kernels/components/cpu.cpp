// Union-find by bands of rows, and then across their seams.
#include <algorithm>
#include <atomic>
#include <ranges>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/components/operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/components/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/word-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Nearly every path is short, so the first hops are taken without a branch that could be mispredicted.
HWY_INLINE std::uint32_t find_root(std::uint32_t* parents, std::uint32_t start) {
  std::uint32_t site = parents[parents[start]];
  while (HWY_UNLIKELY(parents[site] != site)) site = parents[site] = parents[parents[site]];
  return site;
}

/// Returns the root that lost, or the common one.
HWY_INLINE std::uint32_t unite(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t first = find_root(parents, a);
  const std::uint32_t second = find_root(parents, b);
  const std::uint32_t root = smaller(first, second);
  const std::uint32_t loser = first ^ second ^ root;
  parents[loser] = parents[a] = parents[b] = root;
  return loser;
}

HWY_INLINE auto lanes_with_bits(std::uint32_t bits) {
  const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8U)};
  return hn::LoadMaskBits(WordTag(), bytes);
}

/// Each lane takes the one that is `distance` before it, or the first.
HWY_INLINE auto lanes_back(hn::Vec<WordTag> lanes, std::uint32_t distance) {
  const auto from = hn::Max(hn::Iota(WordTag(), 0), Word(distance).lanes) - Word(distance).lanes;
  return hn::TableLookupLanes(lanes, hn::IndicesFromVec(WordTag(), from));
}

/// The first site of each run joins the one above it, if they are bonded, and the run's others copy its parent.
/// `carried` is the parent of the site before these, in every lane.
HWY_INLINE Word start_sites(const Word& own, const Word& above, std::uint32_t to_left, std::uint32_t to_above,
                            const Word& carried) {
  auto parents = hn::IfThenElse(lanes_with_bits(to_above), above.lanes, own.lanes);
  std::uint32_t reaches_back = to_left;
#pragma GCC unroll 4
  for (std::uint32_t distance = 1; distance < kWordLanes; distance *= 2) {
    parents = hn::IfThenElse(lanes_with_bits(reaches_back), lanes_back(parents, distance), parents);
    reaches_back &= reaches_back << distance;
  }
  return Word(hn::IfThenElse(lanes_with_bits(to_left & ~(to_left + 1)), carried.lanes, parents));
}

/// A row's bonds, as each of its sites sees them.
struct RowBonds {
  const std::uint32_t* right;
  const std::uint32_t* right_above;  ///< Null in a band's first row, as is the next.
  const std::uint32_t* down_above;

  static std::uint32_t shifted(const std::uint32_t* row, int word) {
    return row[word] << 1U | (word > 0 ? row[word - 1] >> 31U : 0);
  }
  [[nodiscard]] std::uint32_t to_left(int word) const { return shifted(right, word); }
  [[nodiscard]] std::uint32_t to_above(int word) const { return down_above == nullptr ? 0 : down_above[word]; }

  /// Bonds to the row above that starting the runs has not used, and that do not close a square.
  [[nodiscard]] std::uint32_t still_needed(int word) const {
    return down_above[word] & to_left(word) & ~(shifted(down_above, word) & shifted(right_above, word));
  }
};

HWY_INLINE void start_row(const RowBonds& bonds, std::uint32_t* parents, std::uint32_t first, int width) {
  std::uint32_t* row = parents + first;
  // A band's first row uses nothing of `above`, but must not read another band.
  const std::uint32_t* above = bonds.down_above == nullptr ? row : row - width;
  const auto last_lane = hn::IndicesFromVec(WordTag(), Word(kWordLanes - 1U).lanes);
  Word carried(0U);
  int x = 0;
  for (; x + kWordLanes <= width; x += kWordLanes) {
    const Word found = start_sites(Word::counting_from(first + x), Word::load(above + x),
                                   bonds.to_left(x >> 5) >> (x & 31), bonds.to_above(x >> 5) >> (x & 31), carried);
    found.store(row + x);
    carried = Word(hn::TableLookupLanes(found.lanes, last_lane));
  }
  for (; x < width; ++x) {
    const bool to_above = bonds.down_above != nullptr && has_bond(bonds.down_above, x);
    row[x] = x > 0 && has_bond(bonds.right, x - 1) ? row[x - 1] : to_above ? above[x] : first + x;
  }
}

/// The columns are listed first, so that the unions run in one long loop and overlap.
HWY_INLINE void join_row(const RowBonds& bonds, std::uint32_t* parents, std::uint32_t first, int width) {
  constexpr int kWordsAtOnce = 32;
  std::uint32_t columns[kWordsAtOnce * 32 + kWordLanes];
  const std::uint32_t* row = parents + first;
  const std::uint32_t* above = row - width;
  const int words = ceil_div(width, 32);
  for (int begin = 0; begin < words; begin += kWordsAtOnce) {
    int count = 0;
    for (int word = begin; word < std::min(words, begin + kWordsAtOnce); ++word) {
      const std::uint32_t needed = bonds.still_needed(word);
      for (int bit = 0; bit < 32; bit += kWordLanes) {
        const auto keep = lanes_with_bits(needed >> bit);
        Word(hn::Compress(Word::counting_from(word * 32 + bit).lanes, keep)).store(columns + count);
        count += static_cast<int>(hn::CountTrue(WordTag(), keep));
      }
    }
    for (int i = 0; i < count; ++i) unite(parents, row[columns[i]], above[columns[i]]);
  }
}

/// Leaves each site pointing at the least site that it is joined to within the band.
HWY_FLATTEN void link_band(const Forest& forest, int lattice, int begin, int end) {
  const BondPlanes bonds = forest.bonds;
  std::uint32_t* parents = forest.parents_in(lattice);
  for (int y = begin; y < end; ++y) {
    const RowBonds row =
        y == begin ? RowBonds{bonds.right(lattice, y)}
                   : RowBonds{bonds.right(lattice, y), bonds.right(lattice, y - 1), bonds.down(lattice, y - 1)};
    const std::uint32_t first = bonds.site(0, y);
    start_row(row, parents, first, bonds.width);
    if (y > begin) join_row(row, parents, first, bonds.width);
    if (has_bond(row.right, bonds.width - 1)) unite(parents, first, first + bonds.width - 1);
  }
  std::uint32_t* const last = parents + std::int64_t{end} * bonds.width;
#pragma GCC unroll 4
  for (std::uint32_t* site = parents + bonds.site(0, begin); site != last; ++site) *site = parents[*site];
}

/// Only the bands' roots are changed, and each ends up pointing at its component's.
void join_bands(const Forest& forest, int lattice, int band_rows) {
  const BondPlanes& bonds = forest.bonds;
  std::uint32_t* parents = forest.parents_in(lattice);
  std::vector<std::uint32_t> losers;
  for (int top = 0; top < bonds.height; top += band_rows) {
    const int above = previous_on_circle(top, bonds.height);
    for (int word = 0; word < bonds.row_words(); ++word) {
      for (std::uint32_t down = bonds.down(lattice, above)[word]; down != 0; down &= down - 1) {
        const int x = word * 32 + std::countr_zero(down);
        losers.push_back(unite(parents, parents[bonds.site(x, above)], parents[bonds.site(x, top)]));
      }
    }
  }
  // A root loses before its new parent does, so in this order each parent is already final.
  for (const std::uint32_t loser : std::views::reverse(losers)) parents[loser] = find_root(parents, loser);
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(link_band);
HWY_EXPORT(join_bands);

void link_components(const Workers& workers, const Forest& forest, int lattice) {
  // Seams are joined by one thread, so there are no more of them than keeps the others busy.
  constexpr int kLeastBandSites = 1 << 15;
  constexpr int kLeastBandRows = 16;
  const BondPlanes& bonds = forest.bonds;
  const int rows =
      std::max({ceil_div(bonds.height, 2 * workers.count()), kLeastBandSites / bonds.width, kLeastBandRows});
  workers.for_each_range(bonds.height, rows, std::bind_front(JULESZ_DISPATCH(link_band, workers), forest, lattice));
  JULESZ_DISPATCH(join_bands, workers)(forest, lattice, rows);
}

void LabelComponents::run(const Workers& workers) const {
  constexpr int kSitesPerTask = 1 << 17;
  link_components(workers, forest, 0);
  // Another task may be rewriting a parent that this one reads, though only ever with the same value.
  workers.for_each_range(
      forest.bonds.sites(), kSitesPerTask, [parents = forest.parents](std::int64_t begin, std::int64_t end) {
        for (std::int64_t site = begin; site < end; ++site) {
          const std::uint32_t root = std::atomic_ref(parents[parents[site]]).load(std::memory_order_relaxed);
          std::atomic_ref(parents[site]).store(root, std::memory_order_relaxed);
        }
      });
}

}  // namespace julesz
#endif
