// Matrix products on tensor cores: exact ones of integers, and one of halves.
//
// A warp multiplies 16 rows by tiles of 8 columns, 32 terms at a time. Its threads form 8 quads. Quad q holds rows
// q and q + 8 and column q, and member m of a quad holds terms 8m to 8m + 7 of each.
#pragma once

#include <cstdint>

#include "kernels/common/launch.cuh"

namespace julesz {

inline constexpr int kWarpRows = 16;
inline constexpr int kTileColumns = 8;
inline constexpr int kStepTerms = 32;
inline constexpr int kThreadTerms = 8;
inline constexpr int kQuadThreads = 4;

__device__ inline int warp_in_block() { return threadIdx.x / kWarp; }
__device__ inline int quad_in_warp() { return threadIdx.x % kWarp / kQuadThreads; }
__device__ inline int member_of_quad() { return threadIdx.x % kQuadThreads; }
/// Which of the warp's rows a thread holds; `half` is 0 or 1.
__device__ inline int warp_row(int half) { return quad_in_warp() + half * (kWarpRows / 2); }

#if __CUDA_ARCH__ >= 800
#define JULESZ_MULTIPLY_BYTES(TYPE)                                \
  asm("mma.sync.aligned.m16n8k32.row.col.s32." TYPE                \
      ".s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "            \
      "{%0,%1,%2,%3};"                                             \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) \
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y))
#else
#define JULESZ_MULTIPLY_BYTES(TYPE)                                                        \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." TYPE                                         \
      ".s8.s32 {%0,%1}, {%4}, {%8}, {%0,%1};"                                              \
      "mma.sync.aligned.m8n8k16.row.col.s32." TYPE                                         \
      ".s8.s32 {%2,%3}, {%5}, {%8}, {%2,%3};"                                              \
      "mma.sync.aligned.m8n8k16.row.col.s32." TYPE                                         \
      ".s8.s32 {%0,%1}, {%6}, {%9}, {%0,%1};"                                              \
      "mma.sync.aligned.m8n8k16.row.col.s32." TYPE ".s8.s32 {%2,%3}, {%7}, {%9}, {%2,%3};" \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                         \
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y))
#endif

/// One step. Member m gets columns 2m and 2m + 1 of its upper row, and then of its lower row.
__device__ inline void multiply_signed(int (&sums)[4], uint2 upper, uint2 lower, uint2 column) {
  JULESZ_MULTIPLY_BYTES("s8");
}

/// The same with unsigned rows.
__device__ inline void multiply_unsigned(int (&sums)[4], uint2 upper, uint2 lower, uint2 column) {
  JULESZ_MULTIPLY_BYTES("u8");
}

#undef JULESZ_MULTIPLY_BYTES

/// Half a step, of 16-bit floats: four terms for each member.
__device__ inline void multiply_halves(float (&sums)[4], uint2 upper, uint2 lower, uint2 column) {
  asm(
#if __CUDA_ARCH__ >= 800
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#else
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y));
}

/// A thread's eight 16-bit terms of a row, as their signed high bytes and unsigned low bytes.
struct alignas(16) SplitTerms {
  uint2 high;
  uint2 low;
};

__device__ inline SplitTerms split_terms(uint4 pairs) {
  return {.high = {__byte_perm(pairs.x, pairs.y, 0x7531), __byte_perm(pairs.z, pairs.w, 0x7531)},
          .low = {__byte_perm(pairs.x, pairs.y, 0x6420), __byte_perm(pairs.z, pairs.w, 0x6420)}};
}

/// Columns of signed bytes in shared memory, ordered so that each member of a quad gets consecutive ones.
template <int kTiles>
class SharedColumns {
 public:
  static constexpr int kColumns = kTiles * kTileColumns;
  static constexpr int kPerThread = kColumns / kQuadThreads;

  /// `terms` is a multiple of 64.
  __host__ __device__ static constexpr int bytes(int terms) { return kColumns * pitch(terms); }

  __device__ SharedColumns(void* shared, int terms) : shared_(static_cast<char*>(shared)), terms_(terms) {}

  /// The whole block copies `count` columns; the rest are zero. A barrier must follow.
  __device__ void fill(const std::int8_t* columns, int count = kColumns) const {
    const int chunks = terms_ / sizeof(uint4);
    for (int item = threadIdx.x; item < kColumns * chunks; item += kBlockThreads) {
      const int column = item / chunks;
      const int slot = column % kPerThread / 2 * kTileColumns + column / kPerThread * 2 + column % 2;
      reinterpret_cast<uint4*>(shared_ + slot * pitch(terms_))[item % chunks] =
          column < count ? reinterpret_cast<const uint4*>(columns)[item] : uint4{};
    }
  }

  __device__ uint2 terms(int tile, int step) const {
    return *reinterpret_cast<const uint2*>(shared_ + (tile * kTileColumns + quad_in_warp()) * pitch(terms_) +
                                           step * kStepTerms + member_of_quad() * kThreadTerms);
  }

 private:
  /// The padding puts the four columns that half a warp reads in different banks.
  __host__ __device__ static constexpr int pitch(int terms) { return terms + kStepTerms; }

  char* shared_;
  int terms_;
};

/// Sums of 16-bit rows times `SharedColumns`.
template <int kTiles>
class WideSums {
 public:
  __device__ void add(const SplitTerms& upper, const SplitTerms& lower, const SharedColumns<kTiles>& columns,
                      int step) {
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
      const uint2 column = columns.terms(tile, step);
      multiply_signed(high_[tile], upper.high, lower.high, column);
      multiply_unsigned(low_[tile], upper.low, lower.low, column);
    }
  }

  /// The sum for `warp_row(half)` and column `member_of_quad() * kPerThread + index`.
  __device__ int at(int half, int index) const {
    const int place = half * 2 + index % 2;
    return high_[index / 2][place] * 256 + low_[index / 2][place];
  }

 private:
  int high_[kTiles][4] = {};
  int low_[kTiles][4] = {};
};

}  // namespace julesz
