// exp and log with the same bits on every device, good to about 2e-7. `Real` is float, or Lanes<float>.
// They have no branches, so loops over floats vectorise too.
#pragma once

#include "kernels/common/portable.hpp"

namespace julesz {

JULESZ_RULE std::int32_t bits_of(float value) { return std::bit_cast<std::int32_t>(value); }
JULESZ_RULE float float_with_bits(std::int32_t bits) { return std::bit_cast<float>(bits); }
JULESZ_RULE float to_float(std::int32_t value) { return static_cast<float>(value); }

/// e^-x for x above -80. It is 0 from 88 on, infinity included.
template <class Real>
JULESZ_RULE Real exp_of_negative(const Real& x) {
  // Beside this number floats are one apart, and their low bits are a float's biased exponent.
  const Real anchor(1.5F * (1 << 23) + 127);
  const Real kept = smaller(x, Real(88.0F));
  const Real anchored = anchor - kept * Real(1.44269504F);
  const Real halvings = anchor - anchored;
  const Real rest = halvings * Real(0.693359375F) - kept - halvings * Real(2.12194440e-4F);
  Real series = rest * Real(1.381461e-3F) + Real(8.368710e-3F);
  series = series * rest + Real(4.166839e-2F);
  series = series * rest + Real(1.666652e-1F);
  series = series * rest + Real(4.999999e-1F);
  series = (series * rest + Real(1.0F)) * rest + Real(1.0F);
  return series * float_with_bits(bits_of(anchored) << 23);
}

/// ln x for a finite x that is not negative. It is about -88 at 0.
template <class Real>
JULESZ_RULE Real logarithm(const Real& x) {
  const auto doublings = (bits_of(x) - bits_of(Real(0.70710678F))) >> 23;
  const Real near_one = float_with_bits(bits_of(x) - (doublings << 23));
  const Real ratio = (near_one - Real(1.0F)) / (near_one + Real(1.0F));
  const Real square = ratio * ratio;
  const Real series = ((square * Real(0.2958F) + Real(0.399885F)) * square + Real(0.666667F)) * square + Real(2.0F);
  return series * ratio + to_float(doublings) * Real(0.69314718F);
}

}  // namespace julesz
