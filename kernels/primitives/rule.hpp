// A `Dot` multiplies two rows of terms: with vectors on the CPU, and with a warp on the GPU.
#pragma once

#include <bit>

#include "kernels/primitives/operations.hpp"

namespace julesz {

/// An energy's bits with its start in the lowest, so that one maximum finds both. The first wins a tie.
template <class Integer>
JULESZ_RULE Integer start_key(Integer energy_bits, int start) {
  constexpr int kStartBits = std::bit_width(unsigned{kMaxStarts - 1});
  return ((energy_bits >> kStartBits) << kStartBits) + Integer(kMaxStarts - 1 - start);
}

JULESZ_RULE int start_of(int key) { return kMaxStarts - 1 - (key & (kMaxStarts - 1)); }

/// Where a primitive is in `frame`. It stops at the end of the grid.
JULESZ_RULE int geometry_in_frame(const BasisGrid& grid, const Fit& fit, int frame, int frames) {
  const int time = frame - key_frame(frames);
  if (time == 0) return fit.geometry;
  const int x = fit.geometry % grid.axes[0];
  const int y = fit.geometry / grid.axes[0] % grid.axes[1];
  return fit.geometry + (clamped(x + time * fit.velocity_x, 0, grid.axes[0] - 1) - x) +
         (clamped(y + time * fit.velocity_y, 0, grid.axes[1] - 1) - y) * grid.axes[0];
}

JULESZ_RULE const std::int16_t* basis_of(const BasisGrid& grid, int geometry, int index, int terms) {
  return grid.bases + (std::int64_t{geometry} * grid.rank + index) * terms;
}

/// Fits one patch.
template <class Dot>
struct Fitter {
  const FitPrimitives& job;
  int patch;
  Dot dot;

  [[nodiscard]] JULESZ_RULE float amplitude(int frame, int geometry, int index) const {
    const int product = dot(job.patches.of(patch, frame), basis_of(job.grid, geometry, index, job.patches.terms));
    return static_cast<float>(product) * (1.0F / (1 << kBasisBits));
  }

  [[nodiscard]] JULESZ_RULE float explained(int frame, int geometry) const {
    float sum = 0;
    for (int index = 0; index < job.grid.rank; ++index) {
      const float along = amplitude(frame, geometry, index);
      sum += along * along;
    }
    return sum;
  }

  [[nodiscard]] JULESZ_RULE float energy(int frame) const {
    const std::int16_t* terms = job.patches.of(patch, frame);
    return static_cast<float>(dot(terms, terms) - terms[0] * terms[0]);
  }

  /// Steps along each axis in turn for as long as that explains more.
  JULESZ_RULE void follow_axes(int frame, int& geometry, float& best) const {
    constexpr int kMostRounds = 4;
    for (int round = 0, before = kNoGeometry; round < kMostRounds && geometry != before; ++round) {
      before = geometry;
      int stride = 1;
      JULESZ_UNROLL
      for (const int length : job.grid.axes) {
        const int from = geometry;
        for (int step = 1; step >= -1 && geometry == from; step -= 2) {
          for (int place = from / stride % length + step; place >= 0 && place < length; place += step) {
            const float next = explained(frame, geometry + step * stride);
            if (next <= best) break;
            best = next;
            geometry += step * stride;
          }
        }
        stride *= length;
      }
    }
  }

  /// Moves to the best geometry within a step along every axis at once, and returns whether that explains more.
  JULESZ_RULE bool step_diagonally(int frame, int& geometry, float& best) const {
    const int from = geometry;
    int corner = from;
    int strides[kGeometryAxes];
    int spans[kGeometryAxes];
    JULESZ_UNROLL
    for (int axis = 0; axis < kGeometryAxes; ++axis) {
      strides[axis] = axis == 0 ? 1 : strides[axis - 1] * job.grid.axes[axis - 1];
      const int place = from / strides[axis] % job.grid.axes[axis];
      if (place > 0) corner -= strides[axis];
      spans[axis] = smaller(place + 2, job.grid.axes[axis]) - larger(place - 1, 0);
    }
    for (int form = 0; form < spans[3]; ++form) {
      for (int angle = 0; angle < spans[2]; ++angle) {
        for (int y = 0; y < spans[1]; ++y) {
          const int first = corner + form * strides[3] + angle * strides[2] + y * strides[1];
          for (int next = first; next < first + spans[0]; ++next) {
            const float energy = explained(frame, next);
            if (energy <= best) continue;
            best = energy;
            geometry = next;
          }
        }
      }
    }
    return geometry != from;
  }

  /// `needed` is what a primitive must explain. Most patches are far from most families, and get no further than the
  /// step that shows it.
  JULESZ_RULE void climb(int frame, float needed, int& geometry, float& best) const {
    constexpr float kWorthClimbing = 0.5F;
    constexpr float kWorthPolishing = 0.95F;
    constexpr int kMostDiagonals = 4;
    if (best < kWorthClimbing * needed) return;
    follow_axes(frame, geometry, best);
    if (best < kWorthPolishing * needed) return;
    // A vertex can slide along one arm only if its other parameters follow, which is a ridge that no axis climbs.
    for (int round = 0; round < kMostDiagonals && step_diagonally(frame, geometry, best); ++round) {
      follow_axes(frame, geometry, best);
    }
  }

  [[nodiscard]] JULESZ_RULE bool has_proper_levels(int frame, int geometry) const {
    if (job.grid.level_rule == LevelRule::kAny) return true;
    const Contrasts by = job.grid.contrasts[geometry];
    const float along_second = amplitude(frame, geometry, 1);
    const float first = by.first_by_first * amplitude(frame, geometry, 0) + by.first_by_second * along_second;
    const float second = by.second_by_second * along_second;
    const float low = smaller(first, second);
    const float high = larger(first, second);
    if (job.grid.level_rule == LevelRule::kRidge) return low > 0.4F * high || high < 0.4F * low;
    const float least_gap = smaller(smaller(larger(low, -low), larger(high, -high)), high - low);
    return least_gap > 0.25F * (larger(high, 0.0F) - smaller(low, 0.0F));
  }

  /// Sets the velocity, and returns what it explains outside the key frame. Slower ones come first, and win ties.
  JULESZ_RULE float track(Fit& fit) const {
    const int frames = job.patches.frames;
    const auto speeds = [&](int axis) { return job.grid.axes[axis] > 1 ? 2 * job.grid.top_speed + 1 : 1; };
    const auto speed = [](int index) { return static_cast<std::int16_t>(index % 2 == 0 ? -index / 2 : index / 2 + 1); };
    float best = -1;
    for (int y = 0; y < speeds(1); ++y) {
      for (int x = 0; x < speeds(0); ++x) {
        const Fit moving{fit.geometry, speed(x), speed(y), 0};
        float sum = 0;
        for (int frame = 0; frame < frames; ++frame) {
          if (frame != key_frame(frames)) sum += explained(frame, geometry_in_frame(job.grid, moving, frame, frames));
        }
        if (sum > best) {
          best = sum;
          fit = moving;
        }
      }
    }
    return best;
  }

  [[nodiscard]] JULESZ_RULE Fit run() const {
    const BasisGrid& grid = job.grid;
    const int frames = job.patches.frames;
    const int key = key_frame(frames);
    float total = energy(key);
    if (total == 0) return {kNoGeometry, 0, 0, 0};
    const bool alone = grid.axes[0] * grid.axes[1] * grid.axes[2] * grid.axes[3] == 1;
    Fit fit{alone ? 0 : job.fits[patch].geometry, 0, 0, 0};
    float best = explained(key, fit.geometry);
    if (!alone) climb(key, job.least_share * total, fit.geometry, best);
    if (best < job.least_share * total || !has_proper_levels(key, fit.geometry)) {
      return {kNoGeometry, 0, 0, best / total};
    }
    if (frames > 1) best += track(fit);
    for (int frame = 0; frame < frames; ++frame) {
      if (frame != key) total += energy(frame);
    }
    fit.share = best / total;
    if (best < job.least_share * total) fit.geometry = kNoGeometry;
    return fit;
  }
};

}  // namespace julesz
