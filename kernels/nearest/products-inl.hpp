// The two ways to multiply a point by a panel's centres. Highway includes this once for each instruction set.
//
// A product starts a vector of sums, adds a word of the point times a word of each centre, and finishes with scores.
// The codes' true scores lie between those and `less_doubt` of them.
#if defined(JULESZ_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_PRODUCTS_INL
#undef JULESZ_PRODUCTS_INL
#else
#define JULESZ_PRODUCTS_INL
#endif

#include <algorithm>
#include <array>

#include "kernels/common/pair_product-inl.hpp"
#include "kernels/nearest/panels.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

using Shorts = hn::Repartition<std::int16_t, Words>;
inline constexpr bool kHasCoarseProduct = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

struct CoarsePoint : Coarsening {
  std::int32_t half_sums[2];  ///< Of the coarse code's values.
};

/// The sums of the even lanes and of the odd ones.
HWY_INLINE std::array<std::int32_t, 2> sum_halves(WordVector vector) {
  return {hn::GetLane(hn::SumOfLanes(Words(), hn::OddEven(hn::Zero(Words()), vector))),
          hn::GetLane(hn::SumOfLanes(Words(), hn::OddEven(vector, hn::Zero(Words()))))};
}

HWY_INLINE CoarsePoint coarsen(const std::int16_t* code, int pitch, std::int8_t* coarse) {
  WordVector squares = hn::Zero(Words());
  auto magnitudes = hn::Zero(Shorts());
  for (int at = 0; at < pitch; at += 2 * kVectorWords) {
    const auto values = hn::LoadU(Shorts(), code + at);
    squares = add_pair_products(squares, values, values);
    magnitudes = hn::Max(magnitudes, hn::Abs(values));
  }
  const auto [even, odd] = sum_halves(squares);
  const int largest = hn::GetLane(hn::MaxOfLanes(Shorts(), magnitudes));
  const int step = std::max(coarse_step(std::max(even, odd), largest, 2 * kCoarseOffset - 1, pitch), 2);

  WordVector errors = hn::Zero(Words());
  WordVector sums = hn::Zero(Words());
  const hn::Rebind<std::int8_t, Shorts> bytes;
  for (int at = 0; at < pitch; at += 2 * kVectorWords) {
    const auto values = hn::LoadU(Shorts(), code + at);
    const auto rounded = hn::MulFixedPoint15(values, hn::Set(Shorts(), static_cast<std::int16_t>(0x8000 / step)));
    const auto error = hn::Sub(values, hn::Mul(rounded, hn::Set(Shorts(), static_cast<std::int16_t>(step))));
    hn::StoreU(hn::DemoteTo(bytes, rounded), bytes, coarse + at);
    errors = add_pair_products(errors, error, error);
    sums = add_pair_products(sums, rounded, hn::Set(Shorts(), 1));
  }
  const auto [first, second] = sum_halves(sums);
  return {{step, std::sqrt(static_cast<float>(even + odd)),
           std::sqrt(static_cast<float>(hn::GetLane(hn::SumOfLanes(Words(), errors))))},
          {first, second}};
}

/// `kFused` asks for AVX-512 VNNI, which Highway 1.0 does not offer.
template <bool kFused>
struct FineProduct {
  HWY_INLINE void prepare(const Panel& /*panel*/, const CoarsePoint* /*point*/) {}

  HWY_INLINE static WordVector start(const std::int32_t* biases) { return hn::Load(Words(), biases); }

  HWY_INLINE static void add(WordVector& sums, WordVector centres, WordVector point) {
#if HWY_TARGET == HWY_AVX3
    if constexpr (kFused) {
      asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(centres.raw), "v"(point.raw));
      return;
    }
#endif
    sums = add_pair_products(sums, hn::BitCast(Shorts(), centres), hn::BitCast(Shorts(), point));
  }

  HWY_INLINE static WordVector finish(WordVector sums, const std::int32_t* /*biases*/) { return sums; }
  HWY_INLINE static WordVector less_doubt(WordVector scores) { return scores; }
};

/// Unless it is fused, it sums each half in 16 bits. Those may wrap on the way, and end in range.
template <bool kFused>
class CoarseProduct {
 public:
  HWY_INLINE void prepare(const Panel& panel, const CoarsePoint* point) {
    const CoarsePoint& own = *point;
    const int first = -kCoarseOffset * own.half_sums[0];
    const int second = -kCoarseOffset * own.half_sums[1];
    start_ = kFused ? first + second : pair_of(first, second);
    unit_ = own.step * panel.coarse.step;
    slack_ = 1 + static_cast<std::int32_t>(
                     1.001F * (own.error * panel.coarse.length + (own.length + own.error) * panel.coarse.error));
  }

  HWY_INLINE WordVector start(const std::int32_t* /*biases*/) const { return hn::Set(Words(), start_); }

  HWY_INLINE static void add([[maybe_unused]] WordVector& sums, [[maybe_unused]] WordVector centres,
                             [[maybe_unused]] WordVector point) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    if constexpr (kFused) {
      asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(centres.raw), "v"(point.raw));
    } else {
      WordVector products;
      asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
          : "+v"(sums.raw), "=&v"(products.raw)
          : "v"(centres.raw), "v"(point.raw));
    }
#endif
  }

  HWY_INLINE WordVector finish(WordVector sums, const std::int32_t* biases) const {
    const WordVector raised = hn::Add(hn::Load(Words(), biases), hn::Set(Words(), slack_));
    if constexpr (kFused) return hn::Add(raised, hn::Mul(sums, hn::Set(Words(), unit_)));
    // The limit on codes keeps each step below 170.
    return add_pair_products(raised, hn::BitCast(Shorts(), sums), hn::Set(Shorts(), static_cast<std::int16_t>(unit_)));
  }

  HWY_INLINE WordVector less_doubt(WordVector scores) const {
    const WordVector doubt = hn::Set(Words(), 2 * slack_);
    return hn::Sub(hn::Max(scores, hn::Add(hn::Set(Words(), kNoScore), doubt)), doubt);
  }

 private:
  std::int32_t start_;
  std::int32_t unit_;
  std::int32_t slack_;
};

/// The exact product of two rows of codes.
HWY_INLINE std::int32_t row_product(const std::int16_t* a, const std::int16_t* b, int pitch) {
  WordVector sums = hn::Zero(Words());
  for (int at = 0; at < pitch; at += 2 * kVectorWords) {
    sums = add_pair_products(sums, hn::LoadU(Shorts(), a + at), hn::LoadU(Shorts(), b + at));
  }
  return hn::GetLane(hn::SumOfLanes(Words(), sums));
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
