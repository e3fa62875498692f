#include "kernels/messages/packing.hpp"

namespace julesz {
namespace {

struct Solo {
  static constexpr int kSize = 1;
  static constexpr int rank = 0;

  template <class T>
  static T least(T value) {
    return value;
  }
};

/// Calls `visit(x, y, count, place)` on runs of slots that cover the layout, a few cells at a time so that they stay in
/// the cache as lanes fill them.
template <class Visit>
void for_each_slot(const Workers& workers, const SiteLayout& layout, const Visit& visit) {
  const int steps_each = clamped(256 / layout.row_length, 4, 64);
  const std::int64_t stretches = ceil_div(layout.steps() + 1, steps_each);
  workers.for_each_range(stretches * layout.bands() * layout.lane_rows, 8, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const auto row = static_cast<int>(task / stretches % layout.lane_rows);
      const auto band = static_cast<int>(task / stretches / layout.lane_rows);
      const auto first = static_cast<int>(task % stretches * steps_each - 1);
      const int count = smaller(steps_each, layout.steps() - first);
      for (int lane = 0; lane < layout.lanes; ++lane) {
        visit(first - lane, (band * layout.lanes + lane) * layout.lane_rows + row, count,
              layout.place_in(layout.cell(band, first, row), lane));
      }
    }
  });
}

}  // namespace

template <class Cost, class Value>
void PackGrid<Cost, Value>::run(const Workers& workers) const {
  for_each_slot(workers, grid.layout, [job = *this](int x, int y, int count, const Place& place) {
    for (int i = 0; i < count; ++i) pack_site(job, x + i, y, job.grid.layout.moved(place, i), Solo{});
  });
}

template <class Cost>
void CoarsenGrid<Cost>::run(const Workers& workers) const {
  workers.for_each_range(ceil_div(costs.height, 2), 4, [job = *this](std::int64_t begin, std::int64_t end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) {
      for (int x = 0; 2 * x < job.costs.width; ++x) coarsen_site(job, x, y, Solo{});
    }
  });
}

template <class Value>
void InheritMessages<Value>::run(const Workers& workers) const {
  for_each_slot(workers, grid.layout, [job = *this](int x, int y, int count, const Place& place) {
    const SiteLayout& above = job.coarse.layout;
    const Place parents = above.place(0, smaller(y / 2, above.height - 1));
    for (int i = 0; i < count; ++i) {
      inherit_site(job, job.grid.layout.moved(place, i), above.moved(parents, clamped((x + i) / 2, 0, above.width - 1)),
                   Solo{});
    }
  });
}

template <class Value>
void CollectReport<Value>::run(const Workers& workers) const {
  const SiteLayout& layout = grid.layout;
  workers.for_each_range(
      std::int64_t{layout.width} * layout.height, kSitesPerPart, [&](std::int64_t begin, std::int64_t end) {
        ReportSums sums;
        for (auto site = static_cast<int>(begin); site < end;) {
          const Place first = layout.place(site % layout.width, site / layout.width);
          const int count = smaller(layout.width - site % layout.width, static_cast<int>(end) - site);
          for (int i = 0; i < count; ++i) sums.add(collect_site(*this, site++, layout.moved(first, i)));
        }
        parts[begin / kSitesPerPart] = sums;
      });
}

void UnpackBeliefs::run(const Workers& workers) const {
  const SiteLayout& layout = grid.layout;
  for_each_slot(workers, layout, [&](int x, int y, int count, const Place& place) {
    for (int i = larger(-x, 0); i < count && x + i < layout.width && y < layout.height; ++i) {
      unpack_site(*this, x + i, y, layout.moved(place, i), Solo{});
    }
  });
}

template void PackGrid<std::int32_t, std::int16_t>::run(const Workers&) const;
template void PackGrid<std::int32_t, float>::run(const Workers&) const;
template void PackGrid<float, std::int16_t>::run(const Workers&) const;
template void PackGrid<float, float>::run(const Workers&) const;
template void CoarsenGrid<std::int32_t>::run(const Workers&) const;
template void CoarsenGrid<float>::run(const Workers&) const;
template void InheritMessages<std::int16_t>::run(const Workers&) const;
template void InheritMessages<float>::run(const Workers&) const;
template void CollectReport<std::int16_t>::run(const Workers&) const;
template void CollectReport<float>::run(const Workers&) const;

}  // namespace julesz
