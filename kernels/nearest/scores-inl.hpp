// Scores of points against a panel of centres. Highway includes this once for each instruction set.
#if defined(JULESZ_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_SCORES_INL
#undef JULESZ_SCORES_INL
#else
#define JULESZ_SCORES_INL
#endif

#include "kernels/nearest/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// Some points of a tile, and where their results go.
struct PanelVisits {
  const Panel& panel;
  const Pair* centres;
  int words;          ///< Of a code.
  const Pair* codes;  ///< The tile's.
  int word_pitch;
  const CoarsePoint* coarsenings;  ///< The tile's, which only a coarse product reads.
  const std::int32_t* points;
  int count;
  std::int32_t* scores;      ///< `kPanelCentres` for each visit.
  std::int32_t* lane_bests;  ///< A vector for each point of the tile, raised to what its scores surely reach.
};

template <class Product, int kRows>
HWY_INLINE void score_rows(const PanelVisits& visits, int first) {
  constexpr int kVectors = kSumRegisters / 4;
  const Pair* rows[kRows];
  Product products[kRows];
  for (int row = 0; row < kRows; ++row) {
    rows[row] = visits.codes + visits.points[first + row] * visits.word_pitch;
    products[row].prepare(visits.panel, visits.coarsenings + visits.points[first + row]);
  }
  int column = 0;
  for (; column < visits.panel.size; column += kVectors * kVectorWords) {
    const std::int32_t* biases = visits.panel.biases + column;
    WordVector sums[kRows][kVectors];
    JULESZ_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = products[i / kVectors].start(biases + i % kVectors * kVectorWords);
    }
    const Pair* centres = visits.centres + column;
    std::ptrdiff_t word = 0;
    do {
      WordVector columns[kVectors];
      JULESZ_UNROLL
      for (int v = 0; v < kVectors; ++v) columns[v] = hn::Load(Words(), centres + v * kVectorWords);
      JULESZ_UNROLL
      for (int row = 0; row < kRows; ++row) {
        const WordVector point = hn::Set(Words(), rows[row][word]);
        JULESZ_UNROLL
        for (int v = 0; v < kVectors; ++v) Product::add(sums[row][v], columns[v], point);
      }
      centres += kPanelCentres;
    } while (++word < visits.words);
    JULESZ_UNROLL
    for (int row = 0; row < kRows; ++row) {
      std::int32_t* lane_best = visits.lane_bests + visits.points[first + row] * kVectorWords;
      WordVector best = hn::Set(Words(), kNoScore);
      JULESZ_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const WordVector scores = products[row].finish(sums[row][v], biases + v * kVectorWords);
        hn::StoreU(scores, Words(), visits.scores + (first + row) * kPanelCentres + column + v * kVectorWords);
        best = v == 0 ? scores : hn::Max(best, scores);
      }
      hn::StoreU(hn::Max(hn::LoadU(Words(), lane_best), products[row].less_doubt(best)), Words(), lane_best);
    }
  }
  for (; column < kPanelCentres; column += kVectorWords) {
    for (int row = first; row < first + kRows; ++row) {
      hn::StoreU(hn::Set(Words(), kNoScore), Words(), visits.scores + row * kPanelCentres + column);
    }
  }
}

template <class Product>
HWY_NOINLINE void score_visits_with(const PanelVisits visits) {
  int first = 0;
  for (; first + 4 <= visits.count; first += 4) score_rows<Product, 4>(visits, first);
  if (first + 2 <= visits.count) score_rows<Product, 2>(visits, first);
  if (visits.count % 2 != 0) score_rows<Product, 1>(visits, visits.count - 1);
}

template <template <bool> class Product>
void score_visits(const PanelVisits& visits) {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return score_visits_with<Product<true>>(visits);
#endif
  score_visits_with<Product<false>>(visits);
}

/// A bit for each of a visit's scores that is above `floor`.
HWY_INLINE std::uint64_t scores_above(const std::int32_t* scores, std::int32_t floor) {
  std::uint64_t bits = 0;
  JULESZ_UNROLL
  for (int slot = 0; slot < kPanelCentres; slot += kVectorWords) {
    std::conditional_t<kVectorWords == 16, std::uint16_t, std::uint8_t> part[8];
    hn::StoreMaskBits(Words(), hn::Gt(hn::LoadU(Words(), scores + slot), hn::Set(Words(), floor)),
                      reinterpret_cast<std::uint8_t*>(part));
    bits |= std::uint64_t{part[0]} << slot;
  }
  return bits;
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
