#include <algorithm>
#include <numeric>

#include "lattice/layout.hpp"

namespace julesz {

Observation observe(const LatticeOptions& options, const Tally* tally) {
  const SpinPlanes spins = planes_of(options);
  const auto sites = static_cast<double>(spins.sites());
  const auto alike = static_cast<double>(tally[0]);
  const double zeros = sites - static_cast<double>(std::reduce(tally + 1, tally + options.states));
  if (options.model == SpinModel::kIsing) {
    const double bonds = 2 * sites - (spins.wraps_across() ? 0 : spins.height) - (spins.wraps_down() ? 0 : spins.width);
    const double spin_sum = 2 * zeros - sites;
    return {(options.coupling * (bonds - 2 * alike) - options.field * spin_sum) / sites, spin_sum / sites};
  }
  const double commonest = std::max(zeros, static_cast<double>(*std::max_element(tally + 1, tally + options.states)));
  return {(0 - options.coupling * alike - options.field * zeros) / sites,
          (options.states * commonest - sites) / ((options.states - 1) * sites)};
}

}  // namespace julesz
