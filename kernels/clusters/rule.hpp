#pragma once

#include "kernels/clusters/operations.hpp"
#include "kernels/spins/rule.hpp"

namespace julesz {

/// The flags of four byte slots, as four bits.
JULESZ_RULE std::uint32_t gather_flags(std::uint32_t flags) { return flags * 0x01020408U >> 24U; }

/// The bonds that may open among 32 sites of a row, a bit each. `kInner` promises that they are not its last.
template <int kBits, bool kInner>
JULESZ_RULE Likeness bondable(const SpinPlanes& spins, const RowComparison<kBits>& row, int word) {
  if constexpr (kBits == 1) {
    return kInner ? row.inner(word) : row.any(word);
  } else {
    Likeness bits{};
    JULESZ_UNROLL
    for (int i = 0; i < 8; ++i) {
      if (!kInner && word * 8 + i >= spins.row_words()) break;
      const Likeness flags = kInner ? row.inner(word * 8 + i) : row.any(word * 8 + i);
      bits.right |= gather_flags(flags.right) << (4 * i);
      bits.down |= gather_flags(flags.down) << (4 * i);
    }
    return bits;
  }
}

template <int kBits>
JULESZ_RULE std::uint8_t fresh_label(const std::uint32_t* fresh, std::uint32_t site) {
  return kBits == 1 ? fresh[site >> 5U] >> (site & 31U) & 1U : reinterpret_cast<const std::uint8_t*>(fresh)[site];
}

JULESZ_RULE Draws bond_draws(const DrawBonds& job, int lattice) {
  return job.sweeps.draws(Purpose::kBonds, job.first_replica + lattice);
}

}  // namespace julesz
