// A rival for the CPU's Ising heat bath: a byte per spin, an array for each colour, and 32 bits of vectorised
// xoshiro128+ for each update. It runs at the critical point. lattice_cpu.py builds and times it.
//
// Usage: lattice_byte_loop plain|tuned SIDE SWEEPS THREADS
// The plain loop is vectorised by the compiler. The tuned one never widens its bytes, and looks thresholds up by
// shuffles.
#include <algorithm>
#include <barrier>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

namespace {

#ifdef __AVX512F__
constexpr int kBytes = 64;
#else
constexpr int kBytes = 32;
#endif
constexpr int kLanes = kBytes / 4;
using Words = std::uint32_t __attribute__((vector_size(kBytes)));
using SignedWords = std::int32_t __attribute__((vector_size(kBytes)));

struct Xoshiro {
  Words a, b, c, d;

  void next(SignedWords& draws) {
    draws = reinterpret_cast<SignedWords>(a + d);
    const Words shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = d << 11 | d >> 21;
  }
};

/// One colour's half of a row, and the four neighbours of each of its sites.
struct Row {
  std::uint8_t* own;
  const std::uint8_t* neighbours[4];
  int sites;
};

/// Lane n of `thresholds` is the signed draw below which a site with n neighbours of label 1 takes that label.
void update_plain(Row row, const SignedWords& thresholds, Xoshiro& state) {
  constexpr int kBatch = 512;
  Xoshiro generator = state;
  const auto [up, down, left, right] = row.neighbours;
  const std::int32_t table[] = {thresholds[0], thresholds[1], thresholds[2], thresholds[3], thresholds[4]};
  for (int first = 0; first < row.sites; first += kBatch) {
    const int sites = std::min(kBatch, row.sites - first);
    alignas(kBytes) std::int32_t draws[kBatch];
    for (int i = 0; i < sites; i += kLanes) {
      SignedWords vector;
      generator.next(vector);
      std::memcpy(draws + i, &vector, kBytes);
    }
#pragma GCC ivdep
    for (int i = 0, x = first; i < sites; ++i, ++x) {
      // Thresholds rise with the count, so a draw names the least count that gives label 1.
      const std::int32_t draw = draws[i];
      const int least =
          (draw >= table[0]) + (draw >= table[1]) + (draw >= table[2]) + (draw >= table[3]) + (draw >= table[4]);
      row.own[x] = static_cast<std::uint8_t>(up[x] + down[x] + left[x] + right[x]) >= static_cast<std::uint8_t>(least);
    }
  }
  state = generator;
}

void update_tuned(Row row, const SignedWords& thresholds, Xoshiro& state) {
  Xoshiro generator = state;
  const SignedWords table = thresholds;
  for (int x = 0; x < row.sites; x += kBytes) {
    Words counts{};
    for (const std::uint8_t* neighbour : row.neighbours) {
      Words labels;
      std::memcpy(&labels, neighbour + x, kBytes);
      counts += labels;
    }
    SignedWords labels{};
    for (int shift = 0; shift < 32; shift += 8) {
      SignedWords draws;
      generator.next(draws);
#ifdef __clang__
      SignedWords threshold;
      for (int lane = 0; lane < kLanes; ++lane) threshold[lane] = table[(counts[lane] >> shift) % kLanes];
#else
      const SignedWords threshold = __builtin_shuffle(table, counts >> shift);
#endif
      labels = draws < threshold ? labels | 1 << shift : labels;
    }
    std::memcpy(row.own + x, &labels, kBytes);
  }
  state = generator;
}

class Lattice {
 public:
  explicit Lattice(int side) : side_(side), half_(side / 2), lines_(std::size_t{2} * side * (half_ / 64 + 1) + 1) {}

  template <auto kUpdate>
  void update(int colour, int first_row, int end_row, const SignedWords& thresholds, Xoshiro& generator) {
    for (int y = first_row; y < end_row; ++y) {
      std::uint8_t* own = row(colour, y);
      const std::uint8_t* beside = row(1 - colour, y);
      kUpdate({own,
               {row(1 - colour, y - 1), row(1 - colour, y + 1), beside, beside + ((y + colour) % 2 == 1 ? 1 : -1)},
               half_},
              thresholds, generator);
      // Copies in the gaps between rows close the torus.
      own[-1] = own[half_ - 1];
      own[half_] = own[0];
    }
  }

  /// For each site, from the vertical bonds.
  double energy() {
    std::int64_t broken = 0;
    for (int y = 0; y < side_; ++y) {
      const std::uint8_t *own = row(0, y), *up = row(1, y - 1), *down = row(1, y + 1);
      for (int x = 0; x < half_; ++x) broken += (own[x] ^ up[x]) + (own[x] ^ down[x]);
    }
    return 4.0 * static_cast<double>(broken) / side_ / side_ - 2;
  }

 private:
  struct alignas(64) CacheLine {
    std::uint8_t bytes[64];
  };

  std::uint8_t* row(int colour, int y) {
    const std::int64_t index = std::int64_t{colour} * side_ + (y < 0 ? side_ - 1 : y == side_ ? 0 : y);
    return reinterpret_cast<std::uint8_t*>(lines_.data() + 1 + index * (half_ / 64 + 1));
  }

  int side_;
  int half_;
  std::vector<CacheLine> lines_;
};

template <auto kUpdate>
void run(int side, int sweeps, int threads) {
  const double beta = std::log1p(std::sqrt(2.0)) / 2;
  SignedWords thresholds{};
  for (int count = 0; count < 5; ++count) {
    thresholds[count] = static_cast<std::int32_t>(0x1p32 / (1 + std::exp(beta * (8 - 4 * count))) - 0x1p31);
  }
  Lattice lattice(side);
  std::barrier colour_done(threads);
  const auto work = [&](int thread) {
    std::mt19937 seeds(thread);
    Xoshiro generator{};
    for (Words* word : {&generator.a, &generator.b, &generator.c, &generator.d}) {
      for (int lane = 0; lane < kLanes; ++lane) (*word)[lane] = seeds();
    }
    for (int step = 0; step < 2 * sweeps; ++step) {
      lattice.update<kUpdate>(step % 2, side * thread / threads, side * (thread + 1) / threads, thresholds, generator);
      colour_done.arrive_and_wait();
    }
  };
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> others(threads - 1);
  for (int thread = 1; thread < threads; ++thread) others[thread - 1] = std::jthread(work, thread);
  work(0);
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("{\"updates_per_ns\": %.4f, \"energy\": %.5f}\n", 1.0 * side * side * sweeps / elapsed.count(),
              lattice.energy());
}

}  // namespace

int main(int count, char** words) {
  const std::string_view loop = count == 5 ? words[1] : "";
  const auto number = [&](int index) { return count == 5 ? std::atoi(words[index]) : 0; };
  const int side = number(2), sweeps = number(3), threads = number(4);
  if ((loop != "plain" && loop != "tuned") || side <= 0 || side % 128 != 0 || sweeps <= 0 || threads <= 0) {
    std::fputs("Usage: lattice_byte_loop plain|tuned SIDE SWEEPS THREADS, where SIDE is a multiple of 128\n", stderr);
    return 2;
  }
  (loop == "plain" ? run<update_plain> : run<update_tuned>)(side, sweeps, threads);
}
