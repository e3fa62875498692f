// The product of a block's points with every centre. A score is a dot product less half the centre's squared length.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/nearest/stages.cuh"

namespace julesz {

/// A thread holds part of this many rows, so that each column read from shared memory serves two products.
inline constexpr int kThreadRows = 4;
inline constexpr int kBlockRows = kBlockThreads / kQuadThreads * kThreadRows;

__device__ inline int grid_row(int row) {
  return blockIdx.x * kBlockRows + (warp_in_block() * kThreadRows + row) * (kWarpRows / 2) + quad_in_warp();
}

/// A thread's scores in a chunk have slots 0 to 15.
__device__ inline int centre_at(int chunk, int slot) {
  return chunk * kChunkCentres + slot / 2 * kTileColumns + member_of_quad() * 2 + slot % 2;
}

/// A thread's share of its rows, rounded as the centres are.
struct ThreadRows {
  const Rows& points;
  const Stages& stages;
  int indices[kThreadRows];

  /// Rounds `kSteps` steps of each of `kRows` rows. All are asked for before any is used, so that the waits overlap.
  template <int kRows, int kSteps>
  __device__ void read(int first_row, int first_step, uint4 (*terms)[kThreadRows], RoundedTerms* sums) const {
    const int first = first_step * kStepTerms + member_of_quad() * kThreadTerms;
    alignas(16) float values[kSteps][kRows][kThreadTerms] = {};
    const auto load = [&]<class Value, bool kAligned>(Value, std::bool_constant<kAligned>) {
#pragma unroll
      for (int i = 0; i < kSteps * kRows; ++i) {
        const int term = first + i / kRows * kStepTerms;
        const Value* from = as_base(points.row<Value>(indices[first_row + i % kRows]) + first) + (term - first);
        if constexpr (kAligned) {
          if (term < points.dimensions) read_eight(from, values[i / kRows][i % kRows]);
        } else {
          read_some(from, points.dimensions - term, values[i / kRows][i % kRows]);
        }
      }
    };
    const auto load_as = [&](auto value) {
      points.dimensions % kThreadTerms == 0 ? load(value, std::true_type{}) : load(value, std::false_type{});
    };
    points.type == RowType::kFloat ? load_as(float{}) : load_as(std::uint8_t{});

    const float scale = __ldg(&stages.scale()->scale);
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      alignas(16) float origin[kThreadTerms];
      read_eight(stages.origin() + first + step * kStepTerms, origin);
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
#pragma unroll
        for (int i = 0; i < kThreadTerms; ++i) values[step][row][i] = (values[step][row][i] - origin[i]) * scale;
        terms[step][first_row + row] = sums[row].round(values[step][row]);
      }
    }
  }

 private:
  __device__ static void read_eight(const float* from, float (&values)[kThreadTerms]) {
    for (int i = 0; i < 2; ++i) reinterpret_cast<float4*>(values)[i] = __ldg(reinterpret_cast<const float4*>(from) + i);
  }

  __device__ static void read_eight(const std::uint8_t* from, float (&values)[kThreadTerms]) {
    const uint2 bytes = __ldg(reinterpret_cast<const uint2*>(from));
    // A byte under the exponent of 2^23 is quicker than a conversion.
#pragma unroll
    for (int i = 0; i < kThreadTerms; ++i) {
      values[i] = __uint_as_float(__byte_perm(i < 4 ? bytes.x : bytes.y, 0x4b000000, 0x7440 + i % 4)) - 0x1p23F;
    }
  }

  template <class Value>
  __device__ static void read_some(const Value* from, int count, float (&values)[kThreadTerms]) {
#pragma unroll
    for (int i = 0; i < kThreadTerms; ++i) {
      if (i < count) values[i] = __ldg(from + i);
    }
  }
};

/// Member m of a quad keeps the sums over the whole of row m.
__device__ inline void keep_own(int row, const RoundedTerms& share, RoundedTerms& own) {
  const RoundedTerms whole{sum_over_quad(share.squared_length), sum_over_quad(share.squared_error)};
  if (row == member_of_quad()) own = whole;
}

/// Scores of a thread's rows against `kTiles` tiles of a stage.
template <int kTiles>
struct ScoreBlock {
  float scores[kTiles][2][4];

  __device__ void start(const uint4* stage, int first_tile) {
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
      const float2 bias = reinterpret_cast<const float2*>(stage)[(first_tile + tile) * kQuadThreads + member_of_quad()];
#pragma unroll
      for (int i = 0; i < 8; ++i) scores[tile][i / 4][i % 4] = i % 2 == 0 ? bias.x : bias.y;
    }
  }

  __device__ void add(const uint4 (&rows)[kThreadRows], const uint4* stage, int step, int first_tile) {
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
      const uint4 column = stage[Stages::words_for(step) + (first_tile + tile) * kWarp + threadIdx.x % kWarp];
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        const uint4 upper = rows[2 * pair];
        const uint4 lower = rows[2 * pair + 1];
        multiply_halves(scores[tile][pair], {upper.x, upper.y}, {lower.x, lower.y}, {column.x, column.y});
        multiply_halves(scores[tile][pair], {upper.z, upper.w}, {lower.z, lower.w}, {column.z, column.w});
      }
    }
  }

  template <class Reader>
  __device__ void hand_to(Reader& reader, int first_tile) const {
#pragma unroll
    for (int i = 0; i < kTiles * kThreadRows * 2; ++i) {
      const int tile = i / (kThreadRows * 2);
      const int row = i / 2 % kThreadRows;
      reader.take(row, (first_tile + tile) * 2 + i % 2, scores[tile][row / 2][row % 2 * 2 + i % 2]);
    }
  }
};

/// Two stages in shared memory: one is filled while the other is read.
class StageQueue {
 public:
  __device__ StageQueue(const Stages& stages, int steps) : stages_(stages), words_(Stages::words_for(steps)) {
    request();
  }

  __device__ const uint4* next() {
    __pipeline_wait_prior(0);
    __syncthreads();
    const uint4* ready = slot(requested_ - 1);
    request();
    return ready;
  }

 private:
  __device__ uint4* slot(int index) const {
    extern __shared__ uint4 shared_stages[];
    return shared_stages + (index & 1) * words_;
  }

  __device__ void request() {
    if (requested_ == stages_.chunks * stages_.slabs) return;
    const uint4* from = stages_.stage(requested_) + threadIdx.x;
    uint4* to = slot(requested_++) + threadIdx.x;
    for (int word = 0; word < words_; word += kBlockThreads) {
      if (word + threadIdx.x < words_) __pipeline_memcpy_async(to + word, from + word, sizeof(uint4));
    }
    __pipeline_commit();
  }

  const Stages& stages_;
  int words_;
  int requested_ = 0;
};

/// Gives `reader` each score by `take(row, slot, score)`, and calls its `end_chunk(chunk)` after each chunk.
/// The rows stay in registers for `kSteps` steps. With 0, for rows of any length, they are read again for each chunk.
/// Returns the sums of `keep_own`.
template <int kSteps, class Reader>
__device__ RoundedTerms screen(const ThreadRows& rows, Reader& reader) {
  const Stages& stages = rows.stages;
  StageQueue queue(stages, kSteps > 0 ? kSteps : stages.slab_steps);
  uint4 terms[kSteps > 0 ? kSteps : 1][kThreadRows];
  RoundedTerms own;
  RoundedTerms sums[kThreadRows];
  if constexpr (kSteps > 0) {
    constexpr int kRows = kSteps < kThreadRows ? kThreadRows / kSteps : 1;
    constexpr int kAtOnce = kSteps > 4 ? kSteps / 2 : kSteps;
#pragma unroll
    for (int row = 0; row < kThreadRows; row += kRows) {
#pragma unroll
      for (int step = 0; step < kSteps; step += kAtOnce) rows.read<kRows, kAtOnce>(row, step, terms + step, sums + row);
#pragma unroll
      for (int done = row; done < row + kRows; ++done) keep_own(done, sums[done], own);
    }
  }
  for (int chunk = 0; chunk < stages.chunks; ++chunk) {
    if constexpr (kSteps > 0) {
      constexpr int kTiles = kSteps % 4 == 0 ? 1 : 2;
      const uint4* stage = queue.next();
#pragma unroll
      for (int tile = 0; tile < kChunkTiles; tile += kTiles) {
        ScoreBlock<kTiles> block;
        block.start(stage, tile);
#pragma unroll
        for (int step = 0; step < kSteps; ++step) block.add(terms[step], stage, step, tile);
        block.hand_to(reader, tile);
      }
    } else {
      ScoreBlock<kChunkTiles> block{};
      for (RoundedTerms& sum : sums) sum = {};
      for (int slab = 0; slab < stages.slabs; ++slab) {
        const uint4* stage = queue.next();
        if (slab == 0) block.start(stage, 0);
#pragma unroll 1
        for (int step = 0; step < stages.slab_steps; ++step) {
          rows.read<kThreadRows, 1>(0, slab * stages.slab_steps + step, terms, sums);
          block.add(terms[0], stage, step, 0);
        }
      }
      block.hand_to(reader, 0);
    }
    reader.end_chunk(chunk);
  }
  if constexpr (kSteps == 0) {
#pragma unroll
    for (int row = 0; row < kThreadRows; ++row) keep_own(row, sums[row], own);
  }
  return own;
}

}  // namespace julesz
