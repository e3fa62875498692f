// Few sites differ, so wider vectors would not speed these up.
#include <atomic>

#include "kernels/fusion/rule.hpp"

namespace julesz {
namespace {

constexpr int kSitesPerTask = 1 << 13;

}  // namespace

void BondDifferences::run(const Workers& workers) const {
  const BondPlanes& bonds = regions.bonds;
  workers.for_each_range(bonds.height, ceil_div(kSitesPerTask, bonds.width), [&](std::int64_t begin, std::int64_t end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) {
      for (int word = 0; word < bonds.row_words(); ++word) bond_word(*this, word, y);
    }
  });
}

template <class Cost>
void ChooseRegions<Cost>::run(const Workers& workers) const {
  workers.for_each_range(costs.sites(), kSitesPerTask, [this](std::int64_t begin, std::int64_t end) {
    for (auto site = static_cast<int>(begin); site < end; ++site) {
      if (!differs(*this, site)) continue;
      std::atomic_ref(losses[regions.parents[site]]).fetch_add(site_loss(*this, site), std::memory_order_relaxed);
    }
  });
  workers.for_each_range(costs.sites(), kSitesPerTask, [this](std::int64_t begin, std::int64_t end) {
    for (auto site = static_cast<int>(begin); site < end; ++site) keep_better(*this, site);
  });
}

template void ChooseRegions<std::int32_t>::run(const Workers&) const;
template void ChooseRegions<float>::run(const Workers&) const;

}  // namespace julesz
