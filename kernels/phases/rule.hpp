#pragma once

#include "kernels/phases/operations.hpp"

namespace julesz {

/// The full-size pixel at the middle of an exemplar's patch.
JULESZ_RULE Point middle_in_exemplar(Label corner, int level) {
  return {(corner.x + kPatchSide / 2) << level, (corner.y + kPatchSide / 2) << level};
}

JULESZ_RULE Point middle_in_texture(const WantedPhases& wanted, const PatchGrid& grid, Point corner) {
  return {wrapped(corner.x + kPatchSide / 2, grid.across.length) << wanted.level,
          wanted.jump.whole_row(wrapped(corner.y + kPatchSide / 2, grid.down.length)) << wanted.level};
}

/// From minus a half to a half.
JULESZ_RULE float turns_of(std::uint32_t phase) {
  return static_cast<float>(static_cast<std::int32_t>(phase)) * 0x1p-32F;
}

/// Two parabolas: close to a sine, and the same on every device.
JULESZ_RULE float rough_sine(std::uint32_t phase) {
  const float turns = turns_of(phase);
  return 16 * turns * (0.5F - larger(turns, -turns));
}

/// `end` is just past the code.
JULESZ_RULE void write_phases(const PhaseField& field, Point pixel, int radius, std::int8_t* end) {
  constexpr std::uint32_t kQuarterTurn = 1U << 30U;
  JULESZ_UNROLL
  for (int i = 0; i < 2 * kMaxWaves; ++i) {
    if (i >= 2 * field.waves) break;
    const float sine = rough_sine(field.at(i / 2, pixel) + i % 2 * kQuarterTurn);
    end[-1 - i] = static_cast<std::int8_t>(round_within(sine * static_cast<float>(radius), -radius, radius));
  }
}

JULESZ_RULE void append_phases(const AppendPhases& append, int item) {
  const Point middle = middle_in_texture(append.wanted, append.sample.grid, append.sample.corner(item));
  write_phases(append.wanted.field, middle, append.radius, append.codes + (item + std::int64_t{1}) * append.dimensions);
}

JULESZ_RULE int whole_shift(float shift, float slack) {
  constexpr int kLongest = 1 << 16;
  return larger(shift, -shift) < slack ? 0 : round_within(shift, -kLongest, kLongest);
}

JULESZ_RULE void align_label(const AlignLabels& align, int column, int row) {
  const PatchGrid& grid = align.patches.grid;
  Label& label = align.patches.at(column, row);
  const Point here = middle_in_texture(align.wanted, grid, {grid.across.corner(column), grid.down.corner(row)});
  const Point there = middle_in_exemplar(label, align.wanted.level);
  const auto lag = [&](int wave) {
    return wave < align.exemplar.waves ? turns_of(align.wanted.field.at(wave, here) - align.exemplar.at(wave, there))
                                       : 0;
  };
  const float lags[kMaxWaves] = {lag(0), lag(1)};

  // Where the nearest such place is out of bounds, one a period away serves.
  const int tries = align.exemplar.waves == 1 ? 3 : 9;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const float first = lags[0] + static_cast<float>((attempt + 1) % 3 - 1);
    const float second = lags[1] + static_cast<float>((attempt / 3 + 1) % 3 - 1);
    const int x = label.x + whole_shift(first * align.periods[0][0] + second * align.periods[1][0], align.slack);
    const int y = label.y + whole_shift(first * align.periods[0][1] + second * align.periods[1][1], align.slack);
    if (const Label moved = align.corners.nearest_to(x, y); moved.x == x && moved.y == y) {
      label = moved;
      return;
    }
  }
}

}  // namespace julesz
