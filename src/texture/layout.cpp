#include "texture/layout.hpp"

#include <Eigen/LU>
#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/phases/rule.hpp"

namespace julesz {
namespace {

constexpr int kLargestOverview = 320;
constexpr int kLongestOverview = 512;
// Rows are followed over this many periods: enough to average their contents, and few enough to bend with them.
constexpr double kFollowedPeriods = 2.5;
// Rows that slope less than this were meant to be level.
constexpr double kLevelSlope = 0.03;

std::uint32_t phase_of(double turns) { return static_cast<std::uint32_t>(std::llround(turns * 0x1p32)); }
std::uint16_t drift_of(std::uint32_t phase) { return static_cast<std::uint16_t>(phase >> 16U); }

PhaseField plane_waves(const std::vector<Eigen::Vector2d>& frequencies) {
  PhaseField field;
  for (const Eigen::Vector2d& frequency : frequencies) {
    field.across[field.waves] = phase_of(frequency.x());
    field.down[field.waves++] = phase_of(frequency.y());
  }
  return field;
}

Features features_of(const Layer& layer, const Box& box) {
  return {layer.lane(0, box), weights_of(layer.present, box)};
}

/// The middle of the box around the present pixels.
Box middle_of(const Mask& present, Box box) {
  if (present.size() > 0 && box.of(present).maxCoeff() > 0) {
    const auto span = [](const Mask& lines, int& first, int& length) {
      const std::span marks(lines.data(), lines.size());
      const auto begin = std::ranges::find(marks, 1);
      first += static_cast<int>(begin - marks.begin());
      length = static_cast<int>(std::ranges::find_last(marks, 1).begin() - begin + 1);
    };
    Box bounds = box;
    span(box.of(present).colwise().maxCoeff(), bounds.corner.x, bounds.size.width);
    span(box.of(present).rowwise().maxCoeff(), bounds.corner.y, bounds.size.height);
    if (std::min(bounds.size.width, bounds.size.height) >= kMinExemplarSide) box = bounds;
  }
  const Size size{quick_length(std::min(box.size.width, kLongestOverview)),
                  quick_length(std::min(box.size.height, kLongestOverview))};
  return {{box.corner.x + (box.size.width - size.width) / 2, box.corner.y + (box.size.height - size.height) / 2}, size};
}

/// In each cell, the real and imaginary parts of a wave's complex amplitude.
std::array<Plane, 2> demodulate(const Features& features, Point corner, const Wave& wave, int cell) {
  const auto carrier = [&](int axis, int first, Eigen::Index count) {
    Eigen::VectorXcf values(count);
    for (int i = 0; i < count; ++i)
      values[i] = std::polar(1.0, -2 * std::numbers::pi * wave.frequency[axis] * (first + i + 0.5));
    return values;
  };
  const Plane& feature = features.planes[wave.feature];
  const Eigen::VectorXcf across = carrier(0, corner.x, feature.cols());
  const Eigen::VectorXcf down = carrier(1, corner.y, feature.rows());
  std::array<Plane, 2> parts{feature, feature};
  for (Eigen::Index y = 0; y < feature.rows(); ++y) {
    parts[0].row(y) *= (down[y].real() * across.real() - down[y].imag() * across.imag()).transpose().array();
    parts[1].row(y) *= (down[y].real() * across.imag() + down[y].imag() * across.real()).transpose().array();
  }
  const Plane counts = block_sums(features.weights, cell);
  const double count = std::max(counts.sum(), 1.0F);
  const std::complex<double> overall(parts[0].sum() / count, parts[1].sum() / count);
  for (Plane& part : parts) {
    part =
        weighted_blur(block_sums(part, cell) / counts.max(1), counts, kFollowedPeriods / wave.frequency.norm() / cell);
  }
  // Following rigid rows would only add the noise of their contents. Another tile may show them at a slight angle.
  constexpr double kCoherent = 0.9;
  const bool is_first = corner.x == 0 && corner.y == 0;
  if (wave.is_rigid && (is_first || std::norm(overall) > kCoherent * (parts[0].square() + parts[1].square()).mean())) {
    parts[0].setConstant(static_cast<float>(overall.real()));
    parts[1].setConstant(static_cast<float>(overall.imag()));
  }
  return parts;
}

/// Turns around a torus, before rounding.
Eigen::Array2d turns_around(const Eigen::Vector2d& frequency, Size torus) {
  const Eigen::Array2d levelled = (frequency.array().abs() < kLevelSlope * frequency.norm()).select(0, frequency);
  return levelled * Eigen::Array2d(torus.width, torus.height);
}

}  // namespace

int overview_level(Size exemplar) {
  return std::bit_width(static_cast<unsigned>(std::min(exemplar.width, exemplar.height) - 1) / kLargestOverview);
}

Layout::Layout(const Workers& workers, const Atlas& atlas, const Pyramid& pyramid) : size_(atlas.size()) {
  const Box first = atlas.tiles()[0].box;
  // Rows too fine for the overview show in the middle of a finer level.
  constexpr int kLevelsBetweenLooks = 3;
  const int overview = std::min(overview_level(first.size), atlas.deepest());
  for (int level = overview;; level = std::max(level - kLevelsBetweenLooks, 0)) {
    const Layer& layer = pyramid[level];
    // JPEG's blocks, and the grid that enlarging leaves, are regular in the roughness too.
    const double finest_roughness = level < overview ? kLongestOverview : level == 0 ? 8.5 : 4.4;
    std::vector<Wave> found =
        find_waves(workers, features_of(layer, middle_of(layer.present, first.on_level(level))), finest_roughness);
    if ((!found.empty() && follow_waves(workers, atlas, layer, level, std::move(found))) || level == 0) return;
  }
}

bool Layout::follow_waves(const Workers& workers, const Atlas& atlas, const Layer& layer, int level,
                          std::vector<Wave> found) {
  const double period = 1 / std::max(found.front().frequency.norm(), found.back().frequency.norm());
  const int cell_bits = std::min(level + std::bit_width(static_cast<unsigned>(period)) - 1, atlas.deepest());
  const int columns = (size_.width >> cell_bits) + 1;
  std::vector<Drift> drifts(std::int64_t{columns} * ((size_.height >> cell_bits) + 1));
  for (const Tile& tile : atlas.tiles()) {
    const Box box = tile.box.on_level(level);
    const Features features = features_of(layer, box);
    std::array<bool, kMaxWaves> is_there{};
    workers.for_each_range(std::ssize(found), 1, [&](int wave, int /*end*/) {
      const auto [real, imaginary] = demodulate(features, box.corner, found[wave], 1 << (cell_bits - level));
      // A wave of amplitude 2z has the variance 2z^2.
      constexpr double kLeastOfShare = 0.35;
      const double share = 2 * (real.square() + imaginary.square()).mean();
      is_there[wave] = share >= kLeastOfShare * found[wave].share;
      if (&tile == atlas.tiles().data()) found[wave].share = share;
      for (int y = 0; y << cell_bits < tile.box.size.height; ++y) {
        Drift* row = &drifts[((tile.box.corner.y >> cell_bits) + y) * columns + (tile.box.corner.x >> cell_bits)];
        for (int x = 0; x << cell_bits < tile.box.size.width; ++x) {
          const Eigen::Index cell =
              std::min<Eigen::Index>(y, real.rows() - 1) * real.cols() + std::min<Eigen::Index>(x, real.cols() - 1);
          // Phase 0 will lie on the texture's edge. Half a turn from the roughest line, no joint is split there.
          const double turns =
              std::atan2(imaginary(cell), real(cell)) / (2 * std::numbers::pi) + found[wave].feature / 2.0;
          row[x].phases[wave] = drift_of(phase_of(turns));
        }
      }
    });
    if (!is_there[0]) return false;
    if (!is_there[1]) found.resize(1);
  }
  for (const Wave& wave : found) frequencies_.emplace_back(wave.frequency / (1 << level));
  is_rigid_ = found[0].is_rigid;
  constexpr double kShareOfPattern = 0.6;
  is_pattern_ = is_rigid_ && found[0].share_of_all > kShareOfPattern;
  phases_ = {plane_waves(frequencies_), std::move(drifts)};
  phases_.plane.cell_bits = cell_bits;
  phases_.plane.columns = columns;
  return true;
}

std::vector<Rhythm> Layout::rhythms() const {
  std::vector<Rhythm> rows;
  for (const Eigen::Vector2d& frequency : frequencies_) {
    const double angle = std::atan(frequency.x() / frequency.y()) * 180 / std::numbers::pi;
    rows.push_back({1 / frequency.norm(), angle <= -90 ? 90 : angle});
  }
  return rows;
}

AlignLabels Layout::alignment(int level, double slack) const {
  const Eigen::Vector2d first = frequencies_[0];
  Eigen::Matrix2d matrix;
  matrix << first, waves() == 2 ? frequencies_[1] : Eigen::Vector2d(-first.y(), first.x());
  const Eigen::Matrix2d periods = matrix.inverse() / (1 << level);
  constexpr double kRigidSlack = 0.7;
  const double pixels = is_rigid_ ? std::min(slack / first.norm(), kRigidSlack) : slack / first.norm();
  AlignLabels align{.slack = static_cast<float>(pixels / (1 << level))};
  for (int wave = 0; wave < waves(); ++wave) {
    for (int axis = 0; axis < 2; ++axis) align.periods[wave][axis] = static_cast<float>(periods(wave, axis));
  }
  return align;
}

Phases Layout::fitted_to(Size torus) const {
  if (waves() == 0) return {};
  std::vector<Eigen::Array2d> exact;
  std::vector<Eigen::Array2d> whole;
  for (const Eigen::Vector2d& frequency : frequencies_) {
    exact.push_back(turns_around(frequency, torus));
    whole.emplace_back(exact.back().round());
  }
  // A bond that repeats every two or three courses stays upright only with a multiple of that many.
  for (int axis = 0; waves() == 2 && axis < 2; ++axis) {
    if (exact[0][1 - axis] != 0) continue;
    for (const int courses : {2, 3}) {
      const double steps = exact[1][axis] / exact[0][axis] * courses;
      const double repeats = std::round(exact[0][axis] / courses);
      constexpr double kMostStretch = 0.12;
      if (std::abs(steps - std::round(steps)) > 0.06 || std::lround(steps) % courses == 0 ||
          std::abs(repeats * courses / exact[0][axis] - 1) > kMostStretch) {
        continue;
      }
      whole[0][axis] = repeats * courses;
      whole[1][axis] = repeats * std::round(steps);
    }
  }
  for (Eigen::Array2d& turns : whole) turns /= Eigen::Array2d(torus.width, torus.height);

  // The texture starts a whole number of coarse pixels into the exemplar. A fraction would round both ways along a
  // line.
  constexpr int kUnit = 4;
  const AlignLabels shifts = alignment(0, 0);
  Eigen::Array2f start = Eigen::Array2f::Zero();
  for (int wave = 0; wave < waves(); ++wave)
    start -= turns_of(phase_at(wave, {})) * Eigen::Array2f::Map(shifts.periods[wave]);
  const Eigen::Array2i origin = (start / kUnit).round().cast<int>() * kUnit;
  Phases fitted{plane_waves({whole.begin(), whole.end()}), {Drift{}}};
  fitted.plane.cell_bits = std::bit_width(static_cast<unsigned>(kMaxTextureSide));
  for (int wave = 0; wave < waves(); ++wave)
    fitted.drifts[0].phases[wave] = drift_of(phase_at(wave, {origin.x(), origin.y()}));
  return fitted;
}

/// Beyond the atlas's edges the waves go on as they left it.
std::uint32_t Layout::phase_at(int wave, Point pixel) const {
  const Point inside{std::clamp(pixel.x, 0, size_.width - 1), std::clamp(pixel.y, 0, size_.height - 1)};
  return phases_.field(phases_.drifts.data()).at(wave, inside) +
         phases_.plane.at(wave, {pixel.x - inside.x, pixel.y - inside.y});
}

template <class Phase>
Phases Layout::tabulate(Size size, const Phase& phase) const {
  if (waves() == 0) return {};
  Phases table{phases_.plane};
  const int bits = table.plane.cell_bits = std::max(phases_.plane.cell_bits - 2, 0);
  table.plane.columns = (size.width >> bits) + 1;
  for (int y = 0; y <= size.height >> bits; ++y) {
    for (int x = 0; x < table.plane.columns; ++x) {
      const Point pixel{(2 * x + 1) << bits >> 1, (2 * y + 1) << bits >> 1};
      Drift& drift = table.drifts.emplace_back();
      for (int wave = 0; wave < waves(); ++wave)
        drift.phases[wave] = drift_of(phase(wave, pixel) - table.plane.at(wave, pixel));
    }
  }
  return table;
}

Phases Layout::seen_through(const Box& window) const {
  return tabulate(window.size, [&](int wave, Point pixel) {
    return phase_at(wave, {window.corner.x + pixel.x, window.corner.y + pixel.y});
  });
}

Phases Layout::closed_up(int rim) const {
  // From minus a half at one edge to a half at the other, and zero between the rims.
  const auto ramp = [&](int place, int length) {
    return (std::max(place + rim - length, 0) - std::max(rim - place, 0)) / (2.0 * rim);
  };
  // Both edges must bend the same way all along, so a gap is measured from the one in the middle.
  const auto unwrapped = [](std::uint32_t gap, std::uint32_t middle) {
    return turns_of(middle) + turns_of(gap - middle);
  };
  return tabulate(size_, [&](int wave, Point pixel) {
    const auto gap_across = [&](int y) { return phase_at(wave, {0, y}) - phase_at(wave, {size_.width, y}); };
    const auto gap_down = [&](int x) { return phase_at(wave, {x, 0}) - phase_at(wave, {x, size_.height}); };
    return phase_at(wave, pixel) +
           phase_of(ramp(pixel.x, size_.width) * unwrapped(gap_across(pixel.y), gap_across(size_.height / 2)) +
                    ramp(pixel.y, size_.height) * unwrapped(gap_down(pixel.x), gap_down(size_.width / 2)));
  });
}

}  // namespace julesz
