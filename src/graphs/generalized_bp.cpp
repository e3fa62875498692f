#include "graphs/region_beliefs.hpp"
#include "graphs/solvers.hpp"

namespace julesz::graphs {

void propagate_on_plaquettes(Job& job) {
  // One pass of the inner loop nearly always does. With enough of them, the free energy can only fall.
  constexpr int kPatience = 100;
  constexpr int kMostPasses = 8;
  RegionBeliefs beliefs(job.model, job.wants_marginals() ? job.temperature() : 0,
                        [&](int variable, int label) { return job.lean(variable, label); });
  job.search.begin(Method::kGbp, job.patient_iterations());
  Labels labels;
  int passes = 1;
  double earlier_movement = kInfinity;
  while (job.search.next_iteration()) {
    const double moved = beliefs.iterate(passes);
    if (moved <= job.tolerance(1e-8)) job.search.converge();
    if (job.search.iteration() % kPatience == 0 && moved >= std::exchange(earlier_movement, moved)) {
      passes = std::min(2 * passes, kMostPasses);
    }
    if (!job.wants_marginals()) job.offer(labels = beliefs.decode());
  }
  if (job.wants_marginals()) {
    job.marginals = beliefs.marginals();
    job.search.set_log_z(0 - beliefs.free_energy() / job.temperature());
  } else {
    offer_a_feasible_labelling(job, labels);
  }
}

}  // namespace julesz::graphs
