"""Time Ising and Potts samplers written with CuPy, as GPU baselines for `julesz-bench lattice`.

The heat baths are raw kernels on a byte per spin, with an array for each colour and four sites for each Philox call.
Swendsen-Wang labels a doubled grid of sites and bonds, with open edges, and gathers a new spin for each cluster.
Each starts with all labels 0. Its last energy should be near the infinite lattice's, which is printed beside it.
"""

import argparse
import json
import math
import statistics
import time
from collections.abc import Callable

import cupy as cp
import numpy as np
from cupyx.scipy import ndimage

SOURCE = r"""
__device__ uint4 philox(uint4 counter) {
  unsigned key_low = 1, key_high = 2;
#pragma unroll
  for (int round = 0; round < 10; ++round, key_low += 0x9E3779B9u, key_high += 0xBB67AE85u) {
    counter = make_uint4(__umulhi(0xCD9E8D57u, counter.z) ^ counter.y ^ key_low, 0xCD9E8D57u * counter.z,
                         __umulhi(0xD2511F53u, counter.x) ^ counter.w ^ key_high, 0xD2511F53u * counter.x);
  }
  return counter;
}

// A thread draws a word of four sites. `table` holds Ising's chances of label 1, or Potts's weights, by how many
// neighbours have the label.
extern "C" __global__ void heat_bath(unsigned* __restrict__ own, const unsigned* __restrict__ other,
                                     const float* __restrict__ table, int words, int rows, int step) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const unsigned* row = other + (size_t)y * words;
  const unsigned up = other[(size_t)(y == 0 ? rows - 1 : y - 1) * words + x];
  const unsigned down = other[(size_t)(y == rows - 1 ? 0 : y + 1) * words + x];
  const unsigned near = row[x];
  const unsigned far = (y + step) & 1 ? near >> 8 | row[x == words - 1 ? 0 : x + 1] << 24
                                      : near << 8 | row[x == 0 ? words - 1 : x - 1] >> 24;
  const uint4 random = philox(make_uint4(x, y, step, 0));
  const unsigned draws[4] = {random.x, random.y, random.z, random.w};
  // Each byte counts one site's neighbours with one label.
  unsigned counts[STATES];
#if STATES == 2
  counts[1] = up + down + near + far;
#else
  const unsigned ones = 0x01010101u;
  counts[1] = (up & ones) + (down & ones) + (near & ones) + (far & ones);
  counts[2] = (up + down + near + far - counts[1]) >> 1;
  counts[0] = 4 * ones - counts[1] - counts[2];
#endif
  unsigned labels = 0;
#pragma unroll
  for (int site = 0; site < 4; ++site) {
    const float uniform = (draws[site] >> 8) * (1.0f / (1 << 24));
    const float one = table[counts[1] >> 8 * site & 255];
#if STATES == 2
    const unsigned label = uniform < one;
#else
    const float zero = table[counts[0] >> 8 * site & 255], two = table[counts[2] >> 8 * site & 255];
    const float place = uniform * (zero + one + two);
    const unsigned label = (place >= zero) + (place >= zero + one);
#endif
    labels |= label << 8 * site;
  }
  own[(size_t)y * words + x] = labels;
}

// A thread writes one site's 2x2 cell of the doubled grid: the site, its two bonds and a gap.
extern "C" __global__ void draw_bonds(uchar2* __restrict__ grid, const signed char* __restrict__ spins,
                                      unsigned threshold, int side, int step) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const size_t site = (size_t)y * side + x;
  const uint4 random = philox(make_uint4(x, y, step, 1));
  const bool right = x + 1 < side && spins[site + 1] == spins[site] && random.x < threshold;
  const bool down = y + 1 < side && spins[site + side] == spins[site] && random.y < threshold;
  grid[(size_t)2 * y * side + x] = make_uchar2(1, right);
  grid[(size_t)(2 * y + 1) * side + x] = make_uchar2(down, 0);
}
"""

BLOCK = 256
CRITICAL_ISING = math.log1p(math.sqrt(2)) / 2


def updates_per_nanosecond(sweep: Callable[[int], None], sites: int, sweeps: int) -> float:
    """The median of five batches of sweeps, after two that warm the card and settle the lattice."""
    seconds = []
    for batch in range(7):
        start = time.perf_counter()
        for index in range(batch * sweeps, (batch + 1) * sweeps):
            sweep(index)
        cp.cuda.Device().synchronize()
        seconds.append(time.perf_counter() - start)
    return sites * sweeps / statistics.median(seconds[2:]) / 1e9


def heat_bath(side: int, states: int, table: list[float]) -> tuple[float, float]:
    """Return the rate, and the share of vertical bonds that join equal labels."""
    kernel = cp.RawKernel(f"#define STATES {states}\n{SOURCE}", "heat_bath")
    colours = [cp.zeros((side, side // 2), cp.int8) for _ in range(2)]
    weights, words = cp.asarray(table, cp.float32), side // 8

    def sweep(index: int) -> None:
        for colour in range(2):
            numbers = np.int32(words), np.int32(side), np.int32(2 * index + colour)
            kernel((words // BLOCK, side), (BLOCK,), (colours[colour], colours[1 - colour], weights, *numbers))

    rate = updates_per_nanosecond(sweep, side * side, 100)
    return rate, float((colours[0][1:] == colours[1][:-1]).mean())


def swendsen_wang(side: int) -> tuple[float, float]:
    """As `heat_bath`, for Ising at the critical point."""
    kernel = cp.RawKernel(f"#define STATES 2\n{SOURCE}", "draw_bonds")
    spins = cp.zeros((side, side), cp.int8)
    grid = cp.empty((2 * side, 2 * side), cp.bool_)
    threshold = np.uint32(int(-math.expm1(-2 * CRITICAL_ISING) * 2**32))

    def sweep(index: int) -> None:
        nonlocal spins
        kernel((side // BLOCK, side), (BLOCK,), (grid, spins, threshold, np.int32(side), np.int32(index)))
        labels, clusters = ndimage.label(grid)
        coins = (cp.random.random(int(clusters) + 1, dtype=cp.float32) < 0.5).view(cp.int8)
        spins = cp.ascontiguousarray(coins.take(labels[::2, ::2]))

    rate = updates_per_nanosecond(sweep, side * side, 20)
    return rate, float((spins[1:] == spins[:-1]).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=16384, help=f"the heat baths' side, a multiple of {8 * BLOCK}")
    parser.add_argument("--cluster-size", type=int, default=4096, help=f"Swendsen-Wang's, a multiple of {BLOCK}")
    arguments = parser.parse_args()
    size, cluster_size = arguments.size, arguments.cluster_size
    if min(size, cluster_size) <= 0 or size % (8 * BLOCK) or cluster_size % BLOCK:
        parser.error("a side is not a positive multiple of its unit")
    device = cp.cuda.runtime.getDeviceProperties(cp.cuda.Device().id)["name"].decode()
    results = []

    def report(name: str, side: int, rate: float, energy: float, exact: float) -> None:
        workload = f"lattice/{name}/{side}x{side}"
        results.append({"workload": workload, "updates_per_ns": rate, "energy": energy, "exact_energy": exact})

    rate, equal = heat_bath(size, 2, [1 / (1 + math.exp(CRITICAL_ISING * (8 - 4 * count))) for count in range(5)])
    report("gibbs/ising", size, rate, 2 - 4 * equal, -math.sqrt(2))
    rate, equal = heat_bath(size, 3, [(1 + math.sqrt(3)) ** count for count in range(5)])
    report("gibbs/potts3", size, rate, -2 * equal, -1 - 1 / math.sqrt(3))
    rate, equal = swendsen_wang(cluster_size)
    report("sw/ising", cluster_size, rate, 2 - 4 * equal, -math.sqrt(2))
    print(json.dumps({"cupy": cp.__version__, "device": device, "results": results}, indent=2))


if __name__ == "__main__":
    main()
