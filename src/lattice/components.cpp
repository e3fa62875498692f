#include <fmt/format.h>

#include <cstring>

#include "julesz/errors.hpp"
#include "kernels/clusters/rule.hpp"
#include "lattice/sampler.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kWordBytes = sizeof(std::uint32_t);

void pack_row(const std::uint8_t* bonds, int width, std::uint32_t* right, std::uint32_t* down) {
  for (int x = 0; x < width; x += 4) {
    std::uint32_t four = 0;
    if (x + 4 <= width) {
      std::memcpy(&four, bonds + x, 4);
    } else {
      std::memcpy(&four, bonds + x, width - x);
    }
    right[x / 32] |= gather_flags(four / kBondRight & kSlotFlags<8>) << (x % 32);
    down[x / 32] |= gather_flags(four / kBondDown & kSlotFlags<8>) << (x % 32);
  }
}

std::vector<std::uint32_t> pack_bonds(const Workers& workers, Size size, Edges edges,
                                      std::span<const std::uint8_t> bonds) {
  constexpr int kSitesPerTask = 1 << 18;
  BondPlanes planes{nullptr, size.width, size.height};
  std::vector<std::uint32_t> words(2 * planes.plane_words());
  planes.words = words.data();
  workers.for_each_range(size.height, ceil_div(kSitesPerTask, size.width), [&](std::int64_t begin, std::int64_t end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) {
      pack_row(&bonds[planes.site(0, y)], size.width, planes.right(0, y), planes.down(0, y));
      if (edges == Edges::kOpen) planes.right(0, y)[planes.row_words() - 1] &= ~(1U << ((size.width - 1) % 32));
    }
  });
  if (edges == Edges::kOpen) std::fill_n(planes.down(0, size.height - 1), planes.row_words(), 0);
  return words;
}

}  // namespace

Seconds label_components(Context& context, Size size, Edges edges, std::span<const std::uint8_t> bonds,
                         std::span<std::uint32_t> labels) {
  if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > kMaxLatticeSide ||
      size.area() > kMaxComponentSites) {
    throw InvalidArgument(fmt::format("cannot label a {}x{} grid; the limits are {} sites, and {} a side", size.width,
                                      size.height, kMaxComponentSites, kMaxLatticeSide));
  }
  if (std::ssize(bonds) != size.area() || std::ssize(labels) != size.area()) {
    throw InvalidArgument(fmt::format("a {}x{} grid needs {} bonds and labels, not {} and {}", size.width, size.height,
                                      size.area(), bonds.size(), labels.size()));
  }
  Scheduler& scheduler = context.scheduler();
  const std::int64_t bond_words = 2 * BondPlanes{nullptr, size.width, size.height}.plane_words();
  scheduler.begin_job(fmt::format("labelling a {}x{} grid", size.width, size.height),
                      {.mirrored = (bond_words + size.area()) * kWordBytes});
  std::vector<std::uint32_t> packed = pack_bonds(scheduler.workers(), size, edges, bonds);
  const auto planes = scheduler.share(std::span(packed));
  const auto parents = scheduler.mirror(labels);
  const auto start = scheduler.mark();
  scheduler.enqueue(LabelComponents{{{planes.data(), size.width, size.height}, parents.data()}});
  const auto end = scheduler.mark();
  scheduler.download(parents, labels);
  return end->since(*start);
}

std::vector<std::uint32_t> find_clusters(Context& context, const LatticeRun& run, int lattice) {
  const LatticeOptions& options = run.options;
  validate(options);
  require_clusters(options);
  require_lattice(run, lattice);
  SpinPlanes spins = planes_of(options);
  spins.lattices = 1;
  BondPlanes bonds{nullptr, spins.width, spins.height};
  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job("finding clusters", {.device = 2 * bonds.plane_words() * kWordBytes,
                                           .mirrored = (spins.total_words() + spins.sites()) * kWordBytes});

  const auto first_word = run.packed_labels.begin() + lattice * spins.total_words();
  std::vector<std::uint32_t> own_labels(first_word, first_word + spins.total_words());
  const auto labels = scheduler.share(std::span(own_labels));
  const auto odds = scheduler.upload(std::vector{bond_odds(options, options.betas[lattice / options.replicas])});
  const auto bond_words = scheduler.allocate<std::uint32_t>(2 * bonds.plane_words());
  std::vector<std::uint32_t> roots(spins.sites());
  const auto parents = scheduler.mirror(std::span(roots));
  spins.words = labels.data();
  bonds.words = bond_words.data();
  const Forest forest{bonds, parents.data()};
  const Sweeps next{.spins = spins, .replicas = 1, .seed = options.seed, .step = run.sweeps_done};
  scheduler.enqueue(DrawBonds{next, odds.data(), forest, lattice});
  scheduler.enqueue(LabelComponents{forest});
  scheduler.download(parents, std::span(roots));
  return roots;
}

}  // namespace julesz
