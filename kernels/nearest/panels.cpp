#include "kernels/nearest/panels.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace julesz {
namespace {

struct CentreCode {
  int owner;
  const std::int16_t* values;
  std::int32_t squared_length;
  float error;
  bool clamped;
  AxisPlace place;
};

std::int32_t dot(const std::int16_t* a, const std::int16_t* b, int terms) {
  return std::inner_product(a, a + terms, b, 0);
}

CentreCode encode(const IndexCentres& job, const Panels& panels, int centre, std::int16_t* out) {
  const float* values = job.centres.row<float>(centre);
  const float scale = panels.scale().scale;
  const float limit = panels.scale().limit;
  // In integers, so that the loop vectorises.
  constexpr float kErrorUnit = 256;
  std::int32_t squared_error = 0;
  int beyond = 0;
  for (int i = 0; i < job.centres.dimensions; ++i) {
    const float exact = (values[i] - job.origin[i]) * scale;
    const float within = clamped(exact, -limit, limit);
    const int code = round_within(within, INT16_MIN, INT16_MAX);
    const auto error = static_cast<std::int16_t>(std::abs(within - static_cast<float>(code)) * kErrorUnit + 1);
    out[i] = static_cast<std::int16_t>(code);
    squared_error += error * error;
    beyond |= static_cast<int>(within != exact);
  }
  return {centre, out, dot(out, out, panels.pitch), std::sqrt(static_cast<float>(squared_error)) / kErrorUnit,
          beyond != 0};
}

/// A few rounds of the power method on a few centres. Any axis is right, and a good one is fast.
void choose_axis(std::span<const CentreCode> codes, const Panels& panels) {
  constexpr int kRounds = 3;
  constexpr double kLength = 30'000;
  std::int16_t* axis = panels.axis();
  std::copy_n(std::ranges::max(codes, {}, &CentreCode::squared_length).values, panels.pitch, axis);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> sum(panels.pitch);
    for (std::size_t i = 0; i < codes.size(); i += ceil_div<std::size_t>(codes.size(), 128)) {
      const auto weight = static_cast<float>(dot(codes[i].values, axis, panels.pitch));
      for (int j = 0; j < panels.pitch; ++j) sum[j] += weight * static_cast<float>(codes[i].values[j]);
    }
    double squares = 1;
    for (const double value : sum) squares += value * value;
    for (int j = 0; j < panels.pitch; ++j) axis[j] = static_cast<std::int16_t>(sum[j] * (kLength / std::sqrt(squares)));
  }
  panels.scale().axis_unit = 1 / std::sqrt(std::max(dot(axis, axis, panels.pitch), 1));
}

/// Halves the centres, again and again, across whichever way their places spread more.
void arrange(std::span<CentreCode> codes) {
  if (codes.size() <= kPanelCentres) return;
  const auto spread = [&](float AxisPlace::* way) {
    double sum = 0;
    double squares = 0;
    for (const CentreCode& code : codes) {
      sum += code.place.*way;
      squares += code.place.*way * code.place.*way;
    }
    return squares - sum * sum / static_cast<double>(codes.size());
  };
  const auto way = spread(&AxisPlace::along) >= spread(&AxisPlace::away) ? &AxisPlace::along : &AxisPlace::away;
  const auto half = round_up<std::int64_t>(std::ssize(codes) / 2, kPanelCentres);
  std::ranges::nth_element(codes, codes.begin() + half, {}, [&](const CentreCode& code) { return code.place.*way; });
  arrange(codes.first(half));
  arrange(codes.subspan(half));
}

void fill_panel(std::span<const CentreCode> codes, const Panels& panels, int index) {
  Panel& panel =
      panels[index] = {.size = static_cast<int>(codes.size()), .low = codes[0].place, .high = codes[0].place};
  std::ranges::fill(panel.biases, kNoScore);
  Pair* pairs = panels.codes(index);
  std::fill_n(pairs, panels.pairs * kPanelCentres, 0);
  for (int slot = 0; const CentreCode& code : codes) {
    panel.biases[slot] = -(code.squared_length / 2);
    panel.owners[slot] = code.owner;
    panel.clamped |= std::uint64_t{code.clamped} << slot;
    panel.low = {std::min(panel.low.along, code.place.along), std::min(panel.low.away, code.place.away)};
    panel.high = {std::max(panel.high.along, code.place.along), std::max(panel.high.away, code.place.away)};
    for (std::ptrdiff_t pair = 0; pair < panels.pairs; ++pair) {
      pairs[pair * kPanelCentres + slot] = pair_of(code.values[2 * pair], code.values[2 * pair + 1]);
    }
    ++slot;
  }
}

void coarsen_panel(std::span<const CentreCode> codes, const Panels& panels, int index) {
  const int terms = 4 * panels.quads;
  std::int32_t squared_half_length = 0;
  std::int32_t squared_length = 0;
  int largest = 0;
  for (const CentreCode& code : codes) {
    std::int32_t first_half = 0;
    for (int i = 0; i < terms; ++i) {
      first_half += (i & 2) == 0 ? code.values[i] * code.values[i] : 0;
      largest = std::max(largest, std::abs(code.values[i]));
    }
    squared_half_length = std::max({squared_half_length, first_half, code.squared_length - first_half});
    squared_length = std::max(squared_length, code.squared_length);
  }
  const int step = coarse_step(squared_half_length, largest, kCoarseOffset, terms);

  auto* bytes = reinterpret_cast<std::uint8_t*>(panels.coarse_codes(index));
  std::fill_n(bytes, terms * kPanelCentres, kCoarseOffset);
  std::fill(panels.row(index, 0), panels.row(index + 1, 0), 0);
  std::int32_t worst = 0;
  for (int slot = 0; const CentreCode& code : codes) {
    std::copy_n(code.values, panels.pitch, panels.row(index, slot));
    std::int32_t squared_error = 0;
    for (int i = 0; i < terms; ++i) {
      const int value =
          round_within(static_cast<float>(code.values[i]) / static_cast<float>(step), -kCoarseOffset, kCoarseOffset);
      bytes[(i / 4 * kPanelCentres + slot) * 4 + i % 4] = static_cast<std::uint8_t>(value + kCoarseOffset);
      squared_error += (code.values[i] - value * step) * (code.values[i] - value * step);
    }
    worst = std::max(worst, squared_error);
    ++slot;
  }
  panels[index].coarse = {step, std::sqrt(static_cast<float>(squared_length)), std::sqrt(static_cast<float>(worst))};
}

}  // namespace

SearchBytes::Answer SearchBytes::answer(const Workers& workers) const {
  const Panels panels(centres, dimensions, nullptr);
  const std::int64_t tile = panels.tile_points() * (std::int64_t{5} * kPanelCentres * panels.count + 3 * panels.pitch);
  const std::int64_t indexing = centres * (sizeof(CentreCode) + sizeof(std::int16_t) * panels.pitch);
  // Like its stack, a thread's first megabyte is not planned for.
  const std::int64_t searching = workers.count() * (tile - (1 << 20));
  return {static_cast<std::int64_t>(panels.bytes()), 0, std::max(searching, indexing)};
}

void IndexCentres::run(const Workers& workers) const {
  const Panels panels(centres.count, centres.dimensions, index);
  const double limit = std::floor(std::min(std::sqrt(INT32_MAX / 1.51 / centres.dimensions), 32'000.0));
  panels.scale() = {.scale = static_cast<float>(std::min(limit / reach, 1e37)), .limit = static_cast<float>(limit)};
  std::fill(std::copy_n(origin, centres.dimensions, panels.origin()), panels.origin() + panels.pitch, 0.0F);

  std::vector<std::int16_t> values(std::int64_t{centres.count} * panels.pitch);
  std::vector<CentreCode> codes(centres.count);
  workers.for_each_range(centres.count, rows_per_task(centres.dimensions), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      codes[i] = encode(*this, panels, static_cast<int>(i), &values[i * panels.pitch]);
    }
  });
  panels.scale().centre_error = std::ranges::max(codes, {}, &CentreCode::error).error;

  choose_axis(codes, panels);
  for (CentreCode& code : codes) {
    code.place = place_of(dot(code.values, panels.axis(), panels.pitch), code.squared_length, panels.scale());
  }
  arrange(codes);
  const std::int64_t grain = rows_per_task(std::int64_t{centres.dimensions} * kPanelCentres);
  workers.for_each_range(panels.count, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t panel = begin; panel < end; ++panel) {
      const auto rest = std::span(codes).subspan(panel * kPanelCentres);
      const auto own = rest.first(std::min<std::size_t>(rest.size(), kPanelCentres));
      fill_panel(own, panels, static_cast<int>(panel));
      if (panels.quads > 0) coarsen_panel(own, panels, static_cast<int>(panel));
    }
  });
}

}  // namespace julesz
