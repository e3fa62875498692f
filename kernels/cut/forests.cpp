#include "kernels/cut/forests.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/cut/site_queue.hpp"

namespace julesz {
namespace {

constexpr int kSource = 1;
constexpr int kSink = -1;

/// One forest grows from the sources and one from the sinks, a level at a time. A site's level is its depth times its
/// forest's sign, or 0 if it is in neither. A root holds excess of that sign; any other excess is a debt, which is
/// passed up the tree. Depths never fall, and only a frontier can have open arcs out of its forest.
template <class Flow, int kArcs>
class Forests {
 public:
  Forests(const Workers& workers, const FlowNetwork<Flow>& network, ParentArc* parents, SiteStrip strip,
          Frontiers frontiers)
      : workers_(workers),
        excess_(network.excess()),
        levels_(network.levels),
        parents_(parents),
        begin_(strip.begin),
        size_(strip.end - strip.begin),
        margin_(network.width + 1),
        inner_size_(std::max<std::int64_t>(size_ - 2 * margin_, 0)),
        sources_{.frontier = std::move(frontiers[0])},
        sinks_{.frontier = std::move(frontiers[1])} {
    for (int arc = 0; arc < kArcs; ++arc) {
      residuals_[arc] = network.residual(arc);
      offsets_[arc] = network.offset(arc);
    }
  }

  void run() {
    while (!sources_.frontier.empty()) {
      grow<kSource>();
      if (!sources_.frontier.empty() && !sinks_.frontier.empty()) grow<kSink>();
    }
  }

 private:
  using Site = std::int64_t;

  struct Forest {
    int depth = 1;
    std::vector<int> frontier;
  };

  template <int kSign>
  Forest& forest() {
    return kSign == kSource ? sources_ : sinks_;
  }

  /// The residual that lets `child`, along `arc` from `parent`, hang from it.
  template <int kSign>
  Flow& link(Site parent, int arc, Site child) {
    return kSign == kSource ? residuals_[arc][parent] : residuals_[opposite(arc)][child];
  }

  /// Calls `visit(arc, neighbour)`. An arc that wraps round a row is visited, but is never open.
  template <class Visit>
  JULESZ_RULE void for_each_arc(Site site, const Visit& visit) const {
    if (static_cast<std::uint64_t>(site - begin_ - margin_) < inner_size_) [[likely]] {
      JULESZ_UNROLL
      for (int arc = 0; arc < kArcs; ++arc) visit(arc, site + offsets_[arc]);
      return;
    }
    for (int arc = 0; arc < kArcs; ++arc) {
      if (static_cast<std::uint64_t>(site + offsets_[arc] - begin_) < size_) visit(arc, site + offsets_[arc]);
    }
  }

  template <int kSign>
  JULESZ_RULE void attach(Site site, int depth, ParentArc parent) {
    levels_[site] = kSign * depth;
    parents_[site] = parent;
    if (depth == forest<kSign>().depth) forest<kSign>().frontier.push_back(static_cast<int>(site));
  }

  template <int kSign>
  JULESZ_RULE void prefetch_around(Site site) {
    for_each_arc(site, [&](int arc, Site other) __attribute__((always_inline)) {
      __builtin_prefetch(levels_ + other);
      __builtin_prefetch(parents_ + other);
      __builtin_prefetch(&link<kSign>(site, arc, other));
    });
  }

  template <int kSign>
  void grow() {
    workers_.throw_if_cancelled();
    Forest& own = forest<kSign>();
    scanning_.swap(own.frontier);
    own.frontier.clear();
    const int level = kSign * own.depth++;
    constexpr std::size_t kSitesAhead = 8;
    for (std::size_t index = 0; index < scanning_.size(); ++index) {
      if (index + kSitesAhead < scanning_.size()) prefetch_around<kSign>(scanning_[index + kSitesAhead]);
      const Site site = scanning_[index];
      while (levels_[site] == level) {
        unsigned open = 0;
        for_each_arc(site, [&](int arc, Site other) {
          open |= static_cast<unsigned>((kSign * levels_[other] <= 0) & (link<kSign>(site, arc, other) > 0)) << arc;
        });
        for (; open != 0; open &= open - 1) {
          const int arc = std::countr_zero(open);
          if (levels_[site + offsets_[arc]] != 0) break;
          attach<kSign>(site + offsets_[arc], own.depth, static_cast<ParentArc>(opposite(arc)));
        }
        if (open == 0) break;
        augment<kSign>(site, std::countr_zero(open));
      }
    }
  }

  /// Sends as much as either tree can take. The other tree may run into debt, which moves flow in larger lots than
  /// the path's bottleneck would. Some excess always cancels, so this ends.
  template <int kSign>
  void augment(Site site, int arc) {
    const Site other = site + offsets_[arc];
    const Flow residual = link<kSign>(site, arc, other);
    Flow amount = supply<kSign>(site, residual);
    if (amount < residual) amount = std::max(amount, supply<-kSign>(other, residual));
    send<kSign>(site, arc, other, amount);
    settle<kSign>(site);
    settle<-kSign>(other);
  }

  template <int kSign>
  JULESZ_RULE void send(Site parent, int arc, Site child, Flow amount) {
    link<kSign>(parent, arc, child) -= amount;
    link<-kSign>(parent, arc, child) += amount;
    excess_[parent] -= kSign * amount;
    excess_[child] += kSign * amount;
  }

  /// What the root can bring to `site`, up to `most`.
  template <int kSign>
  Flow supply(Site site, Flow most) {
    while (parents_[site] != ParentArc::kNone) {
      const auto arc = static_cast<int>(parents_[site]);
      most = std::min(most, link<kSign>(site + offsets_[arc], opposite(arc), site));
      site += offsets_[arc];
    }
    return std::min(most, kSign * excess_[site]);
  }

  /// Leaves the forest with no debts and no orphans.
  template <int kSign>
  void settle(Site debtor) {
    pass_up<kSign>(debtor);
    while (!orphans_.empty()) {
      adopt_orphans<kSign>();
      for (const Site site : debtors_) {
        if (kSign * levels_[site] > 0) pass_up<kSign>(site);
      }
      debtors_.clear();
    }
  }

  void orphan(Site site) {
    parents_[site] = ParentArc::kLost;
    orphans_.make_room();
    orphans_.push_if(true, static_cast<int>(site));
  }

  /// What an arc cannot carry stays with the site that loses it.
  template <int kSign>
  void pass_up(Site site) {
    Flow debt = -kSign * excess_[site];
    while (parents_[site] < ParentArc::kNone) {
      if (debt == 0) return;
      const auto arc = static_cast<int>(parents_[site]);
      const Site parent = site + offsets_[arc];
      const Flow residual = link<kSign>(parent, opposite(arc), site);
      if (debt >= residual) orphan(site);
      send<kSign>(parent, opposite(arc), site, std::min(debt, residual));
      site = parent;
      debt = -kSign * excess_[site];
    }
    if (parents_[site] == ParentArc::kNone && debt >= 0) orphan(site);
  }

  /// Where a site could hang.
  struct Graft {
    std::uint64_t depth;
    ParentArc parent;
  };

  /// Beyond any depth if no neighbour in the forest has an open arc to the site.
  template <int kSign>
  JULESZ_RULE Graft shallowest_graft(Site site) {
    // A neighbour's depth less one, above its arc. Sites outside the forest wrap round to huge numbers.
    std::uint64_t best = UINT64_MAX;
    for_each_arc(site, [&](int arc, Site other) {
      const std::uint64_t closed = -static_cast<std::uint64_t>(link<kSign>(other, opposite(arc), site) == 0);
      const auto rank = static_cast<std::uint64_t>(std::int64_t{kSign * levels_[other]} - 1);
      best = std::min(best, (rank * kArcs + arc) | closed);
    });
    return {best / kArcs + 2, static_cast<ParentArc>(best % kArcs)};
  }

  /// Each orphan takes its shallowest neighbour as its parent. If that makes it deeper, its children are orphans too.
  /// Most of a hard cut's time is spent here, so the common cases take no branch.
  template <int kSign>
  void adopt_orphans() {
    // Sites that have lost every way to a root would sink a level at a time. One site is watched for that, and once
    // it has come back often, orphans that must go deeper are set loose to be placed together.
    constexpr int kMostReturns = 8;
    workers_.throw_if_cancelled();
    const std::uint64_t deepest = forest<kSign>().depth;
    Site watched = -1;
    int returns = 0;
    for (std::uint64_t turn = 1; !orphans_.empty(); ++turn) {
      const Site site = orphans_.pop();
      const auto [depth, parent] = shallowest_graft<kSign>(site);
      const bool deeper = depth != static_cast<std::uint64_t>(std::int64_t{kSign} * levels_[site]);
      orphans_.make_room();
      for_each_arc(site, [&](int arc, Site other) {
        const bool child = deeper & (parents_[other] == static_cast<ParentArc>(opposite(arc)));
        parents_[other] = child ? ParentArc::kLost : parents_[other];
        orphans_.push_if(child, static_cast<int>(other));
      });
      returns += static_cast<int>(site == watched);
      watched = (turn & (turn - 1)) == 0 ? site : watched;
      if (depth > deepest || (returns > kMostReturns && deeper)) {
        levels_[site] = 0;
        if (returns > kMostReturns || excess_[site] != 0) loose_.push_back(static_cast<int>(site));
        continue;
      }
      levels_[site] = kSign * static_cast<int>(depth);
      parents_[site] = parent;
      if (deeper & (depth == deepest)) forest<kSign>().frontier.push_back(static_cast<int>(site));
      if (excess_[site] != 0) debtors_.push_back(static_cast<int>(site));
    }
    if (returns > kMostReturns) graft_loose_sites<kSign>();
    for (const Site site : loose_) {
      // To the other forest, a debt is excess.
      if (levels_[site] == 0 && excess_[site] != 0) attach<-kSign>(site, forest<-kSign>().depth, ParentArc::kNone);
    }
    loose_.clear();
  }

  /// A breadth-first search that starts from the loose sites beside the forest, each when it reaches their depth.
  template <int kSign>
  void graft_loose_sites() {
    const int deepest = forest<kSign>().depth;
    std::vector<std::pair<int, int>> starts;
    for (const int site : loose_) {
      const std::uint64_t depth = shallowest_graft<kSign>(site).depth;
      if (depth <= static_cast<std::uint64_t>(deepest)) starts.emplace_back(depth, site);
    }
    std::ranges::sort(starts, std::greater{});
    std::vector<int> wave;
    std::vector<int> next_wave;
    for (int depth = 0; depth < deepest && !(wave.empty() && starts.empty());) {
      depth = wave.empty() ? starts.back().first : depth + 1;
      for (; !starts.empty() && starts.back().first == depth; starts.pop_back()) wave.push_back(starts.back().second);
      for (const int site : wave) {
        if (levels_[site] != 0) continue;
        attach<kSign>(site, depth, shallowest_graft<kSign>(site).parent);
        if (excess_[site] != 0) debtors_.push_back(site);
        for_each_arc(site, [&](int arc, Site other) {
          if (levels_[other] == 0 && link<kSign>(site, arc, other) > 0) next_wave.push_back(static_cast<int>(other));
        });
      }
      wave.swap(next_wave);
      next_wave.clear();
    }
  }

  const Workers& workers_;
  Flow* excess_;
  std::int32_t* levels_;
  ParentArc* parents_;
  Site begin_;
  std::uint64_t size_;
  Site margin_;
  std::uint64_t inner_size_;  ///< The sites whose neighbours are all in the strip.
  std::array<Flow*, kArcs> residuals_;
  std::array<Site, kArcs> offsets_;
  Forest sources_;
  Forest sinks_;
  std::vector<int> scanning_;
  std::vector<int> debtors_;
  std::vector<int> loose_;
  SiteQueue orphans_;
};

}  // namespace

template <class Flow>
void grow_forests(const Workers& workers, const FlowNetwork<Flow>& network, ParentArc* parents, SiteStrip strip,
                  Frontiers frontiers) {
  if (frontiers[0].empty()) return;
  with_constant<4, 8>(network.arcs, [&](auto arcs) {
    Forests<Flow, arcs>(workers, network, parents, strip, std::move(frontiers)).run();
  });
}

template void grow_forests(const Workers&, const FlowNetwork<std::int32_t>&, ParentArc*, SiteStrip, Frontiers);
template void grow_forests(const Workers&, const FlowNetwork<std::int64_t>&, ParentArc*, SiteStrip, Frontiers);

}  // namespace julesz
