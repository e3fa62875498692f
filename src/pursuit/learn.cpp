#include "pursuit/learn.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/random/draws.hpp"
#include "pursuit/subspaces.hpp"

namespace julesz {
namespace {

constexpr int kCandidatesPerSubspace = 64;
/// The best of a dictionary's candidates goes on to the whole sample if it gains this share of the best of all.
constexpr double kFinalistShare = 0.7;

void lower_to(std::vector<int>& bars, std::span<const int> lengths) {
  std::ranges::transform(bars, lengths, bars.begin(), std::ranges::min);
}

/// Finds the next cluster.
class Search {
 public:
  Search(Sample& sample, const PursuitOptions& options)
      : sample_(sample),
        options_(options),
        subspaces_(sample),
        no_slack_(options.refits),
        opening_slack_(options.refits) {
    // A code from one patch wins few others outright, and would close in on those.
    if (options.refits > 0) opening_slack_[0] = sample.bands().pixels() / 16.0;
  }

  Candidate best_against(std::span<const int> bars, int round) {
    sample_.set_bars(bars);
    const Draws draws{
        .seed = options_.seed, .purpose = Purpose::kPursuit, .step = static_cast<std::uint64_t>(round), .replica = 2};
    const int subspaces = options_.candidates / kCandidatesPerSubspace;
    // Of the rest, half are textures and half are shared among the families.
    std::vector<std::vector<Code>> codes(sample_.views().size());
    for (int i = subspaces; i < options_.candidates; ++i) {
      const std::size_t index = i % 2 == 0 ? 0 : 1 + i / 2 % kFamilies.size();
      const Sample::View& view = sample_.views()[index];
      if (!view.seeds.empty()) codes[index].push_back(start_from(view, draws.at(i).words[0]));
    }
    for (int i = 0; i < subspaces; ++i) {
      const int seed = uniform_below(draws.at(i).words[0], sample_.screen_size());
      const int rank = kMaxRank >> ((round * subspaces + i) % std::bit_width(unsigned{kMaxRank}));
      if (std::optional code = subspaces_.grow(seed, rank, options_.refits, bars)) codes.push_back({std::move(*code)});
    }

    std::vector<Candidate> finalists;
    for (std::vector<Code>& alike : codes) {
      if (alike.empty()) continue;
      finalists.push_back(std::ranges::max(sample_.refit(std::move(alike), sample_.screen_size(), opening_slack_), {},
                                           &Candidate::gain));
    }
    const double lead = std::ranges::max(finalists, {}, &Candidate::gain).gain;
    Candidate best;
    for (const Candidate& finalist : finalists) {
      if (finalist.gain < kFinalistShare * lead) continue;
      Candidate refitted = sample_.refit({finalist.code}, sample_.size(), no_slack_).front();
      if (refitted.gain > best.gain) best = std::move(refitted);
    }
    return best;
  }

 private:
  [[nodiscard]] Code start_from(const Sample::View& view, std::uint32_t draw) const {
    const std::int64_t patch = view.seeds[uniform_below(draw, static_cast<int>(view.seeds.size()))];
    const int features = sample_.bands().features();
    return {view.dictionary,
            histograms_around(sample_.bands(), std::span(view.screen_counts).subspan(patch * features, features))};
  }

  Sample& sample_;
  const PursuitOptions& options_;
  SubspaceSearch subspaces_;
  std::vector<double> no_slack_;
  std::vector<double> opening_slack_;
};

/// Later clusters take patches from earlier ones, so this fits each to the members that it has kept, and to their
/// frequency. The frequencies then sum to at most 1, which makes the labels a prefix code.
void refit_together(Sample& sample, std::vector<Learned>& learned) {
  const std::vector members = members_of(learned);
  std::vector<Learned> kept{learned.front()};
  for (std::size_t i = 1; i < learned.size(); ++i) {
    if (const std::optional code = sample.fit(learned[i].code.dictionary, sample.size(), members[i])) {
      kept.push_back({*code, sample.lengths(*code, sample.size())});
    }
  }
  learned = std::move(kept);
}

double gain_over(std::span<const int> bars, const Learned& cluster) {
  const std::int64_t saved =
      std::transform_reduce(bars.begin(), bars.end(), cluster.lengths.begin(), std::int64_t{0}, std::plus(),
                            [](int bar, int length) { return std::max(bar - length, 0); });
  return static_cast<double>(saved) / kPartsPerBit - cluster.code.model_bits();
}

/// Drops the clusters that the others have made useless, and puts the rest in the order in which they gain most.
void prune_and_sort(std::vector<Learned>& learned) {
  for (std::size_t i = learned.size() - 1; i > 0; --i) {
    if (gain_over(shortest_without(learned, i), learned[i]) <= 0) learned.erase(learned.begin() + static_cast<int>(i));
  }
  std::vector<int> bars = learned.front().lengths;
  for (auto next = learned.begin() + 1; next != learned.end(); ++next) {
    std::vector<double> gains;
    for (const Learned& cluster : std::span(next, learned.end())) gains.push_back(gain_over(bars, cluster));
    std::iter_swap(next, next + (std::ranges::max_element(gains) - gains.begin()));
    lower_to(bars, next->lengths);
  }
}

}  // namespace

std::vector<Learned> learn_codes(Scheduler& scheduler, Sample& sample, const PursuitOptions& options, double share) {
  std::vector<int> everything(sample.size());
  std::ranges::iota(everything, 0);
  const Code reference = sample.fit(sample.views().front().dictionary, sample.size(), everything).value();
  std::vector<Learned> learned{{reference, sample.lengths(reference, sample.size())}};
  std::vector<int> bars = learned.front().lengths;

  Search search(sample, options);
  for (int round = 0; round < options.clusters; ++round) {
    scheduler.checkpoint(share * round / options.clusters);
    const Candidate best = search.best_against(bars, round);
    if (best.gain <= 0) break;
    learned.push_back({best.code, sample.lengths(best.code, sample.size())});
    lower_to(bars, learned.back().lengths);
  }
  refit_together(sample, learned);
  prune_and_sort(learned);
  return learned;
}

std::vector<std::vector<int>> members_of(std::span<const Learned> learned) {
  std::vector<std::vector<int>> members(learned.size());
  for (int patch = 0; patch < std::ssize(learned.front().lengths); ++patch) {
    const auto shortest =
        std::ranges::min_element(learned, {}, [patch](const Learned& one) { return one.lengths[patch]; });
    members[shortest - learned.begin()].push_back(patch);
  }
  return members;
}

std::vector<int> shortest_without(std::span<const Learned> learned, std::size_t left_out) {
  std::vector<int> shortest(learned.front().lengths.size(), kNoLength);
  for (std::size_t i = 0; i < learned.size(); ++i) {
    if (i != left_out) lower_to(shortest, learned[i].lengths);
  }
  return shortest;
}

}  // namespace julesz
