#include "lattice/sampler.hpp"

#include <cmath>

namespace julesz {
namespace {

struct ClusterWords {
  std::int64_t bonds;
  std::int64_t parents;
  std::int64_t fresh_labels;
};

ClusterWords count_cluster_words(const LatticeOptions& options) {
  const BondPlanes bonds{nullptr, options.size.width, options.size.height};
  const int lattices = options.lattices();
  return {2 * bonds.plane_words() * lattices, bonds.sites() * lattices,
          ClusterSweeps::fresh_words(planes_of(options)) * lattices};
}

HeatBath choose_rule(const LatticeOptions& options) {
  if (options.states == 2) return options.field == 0 ? HeatBath::kIsing : HeatBath::kIsingInField;
  return options.field == 0 && options.coupling >= 0 ? HeatBath::kFerromagnetic : HeatBath::kGeneral;
}

}  // namespace

Odds<1> bond_odds(const LatticeOptions& options, double beta) {
  Odds<1> odds{};
  odds.set(0, -std::expm1(-potts_scale(options) * beta * options.coupling));
  return odds;
}

Sampler::Sampler(Scheduler& scheduler, const LatticeOptions& options) : scheduler_(scheduler), options_(options) {
  if (options.sampler == LatticeSampler::kGibbs) {
    std::vector<GibbsWeights> weights;
    weights.reserve(options.betas.size());
    for (const double beta : options.betas) {
      const double scale = potts_scale(options) * beta;
      weights.push_back(GibbsWeights::from_logarithms(scale * options.coupling, scale * options.field, options.states));
    }
    weights_ = scheduler.upload(weights);
    return;
  }
  std::vector<Odds<1>> odds;
  odds.reserve(options.betas.size());
  for (const double beta : options.betas) odds.push_back(bond_odds(options, beta));
  odds_ = scheduler.upload(odds);
  const ClusterWords words = count_cluster_words(options);
  bonds_ = scheduler.allocate<std::uint32_t>(words.bonds);
  parents_ = scheduler.allocate<std::uint32_t>(words.parents);
  fresh_labels_ = scheduler.allocate<std::uint32_t>(words.fresh_labels);
}

std::int64_t Sampler::bytes(const LatticeOptions& options) {
  const std::int64_t tables = std::ssize(options.betas) * std::int64_t{sizeof(GibbsWeights)};
  if (options.sampler == LatticeSampler::kGibbs) return tables;
  const ClusterWords words = count_cluster_words(options);
  return tables + (words.bonds + words.parents + words.fresh_labels) * std::int64_t{sizeof(std::uint32_t)};
}

void Sampler::enqueue(const Sweeps& batch) {
  if (options_.sampler == LatticeSampler::kGibbs) {
    scheduler_.enqueue(GibbsSweeps{batch, choose_rule(options_), weights_.data()});
    return;
  }
  const Forest forest{{bonds_.data(), options_.size.width, options_.size.height}, parents_.data()};
  scheduler_.enqueue(ClusterSweeps{{batch, odds_.data(), forest, 0}, fresh_labels_.data()});
}

}  // namespace julesz
