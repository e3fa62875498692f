#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/grid/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/dispatch.hpp"
#include "kernels/grid/rule.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

HWY_FLATTEN CostRange<std::int32_t> survey_integers(const std::int32_t* costs, int count) {
  return survey(costs, count, 0, 1);
}
HWY_FLATTEN CostRange<float> survey_floats(const float* costs, int count) { return survey(costs, count, 0, 1); }

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(survey_integers);
HWY_EXPORT(survey_floats);

template <class Cost>
void SurveyCosts<Cost>::run(const Workers& workers) const {
  workers.for_each_range(count, kCostsPerPart, [&](std::int64_t begin, std::int64_t end) {
    if constexpr (std::is_integral_v<Cost>) {
      parts[begin / kCostsPerPart] = JULESZ_DISPATCH(survey_integers, workers)(costs + begin, end - begin);
    } else {
      parts[begin / kCostsPerPart] = JULESZ_DISPATCH(survey_floats, workers)(costs + begin, end - begin);
    }
  });
}

template <class Cost>
void CheapestLabels<Cost>::run(const Workers& workers) const {
  constexpr int kSitesPerTask = 1 << 12;
  workers.for_each_range(costs.sites(), kSitesPerTask, [this](std::int64_t begin, std::int64_t end) {
    for (auto site = static_cast<int>(begin); site < end; ++site) labels[site] = cheapest_label(costs, site);
  });
}

template <class Cost>
void SumEnergy<Cost>::run(const Workers& workers) const {
  workers.for_each_range(costs.sites(), kSitesPerPart, [this](std::int64_t begin, std::int64_t end) {
    // Each site's cost is in a cache line of its own.
    constexpr int kSitesAhead = 32;
    const GridCosts<Cost> model = costs;
    double energy = 0;
    auto x = static_cast<int>(begin % model.width);
    auto y = static_cast<int>(begin / model.width);
    for (auto site = static_cast<int>(begin); site < end; ++site) {
      if (const int ahead = site + kSitesAhead; ahead < end) __builtin_prefetch(model.unary_at(ahead) + labels[ahead]);
      energy += site_energy(model, labels, x, y);
      x = next_on_circle(x, model.width);
      y += x == 0 ? 1 : 0;
    }
    parts[begin / kSitesPerPart] = energy;
  });
}

template void SurveyCosts<std::int32_t>::run(const Workers&) const;
template void SurveyCosts<float>::run(const Workers&) const;
template void CheapestLabels<std::int32_t>::run(const Workers&) const;
template void CheapestLabels<float>::run(const Workers&) const;
template void SumEnergy<std::int32_t>::run(const Workers&) const;
template void SumEnergy<float>::run(const Workers&) const;

}  // namespace julesz
#endif
