#include "texture/filter_bank.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/marginals/operations.hpp"

namespace julesz {
namespace {

constexpr int kLargestTap = 127;
constexpr double kGaborShare = 0.8;
constexpr float kRegularisation = 0.1F;
// Corrections are counted in this many canvas units, which lets the largest fit `kMaxCorrection`.
constexpr float kCorrectionUnit = 4;

using Shape = Eigen::Matrix<double, kPatchSide, kPatchSide>;

Shape draw_shape(int side, const RandomBlock& placing, const RandomBlock& tuning) {
  const double centre_x = uniform_between(placing.words[0], 1, side - 2);
  const double centre_y = uniform_between(placing.words[1], 1, side - 2);
  const double angle = uniform_between(placing.words[2], 0, std::numbers::pi);
  const double phase = uniform_between(placing.words[3], 0, 2 * std::numbers::pi);
  const double wavelength = 2 * std::exp2(uniform_between(tuning.words[0], 0, 3));
  const double width = wavelength * uniform_between(tuning.words[1], 0.2, 0.45);
  const bool is_gabor = uniform_between(tuning.words[2], 0, 1) < kGaborShare;

  // The envelope and the wave are both products of a factor for the column and one for the row.
  struct Factor {
    double spread;
    double envelope;
    std::complex<double> wave;
  };
  const auto factor = [&](double offset, double direction, double start) {
    const double spread = offset * offset / (2 * width * width);
    return Factor{spread, std::exp(-spread),
                  std::polar(1.0, start + 2 * std::numbers::pi * offset * direction / wavelength)};
  };
  std::array<Factor, kPatchSide> columns{};
  for (int x = 0; x < side; ++x) columns[x] = factor(x - centre_x, std::cos(angle), 0);
  Shape shape = Shape::Zero();
  for (int y = 0; y < side; ++y) {
    const Factor row = factor(y - centre_y, std::sin(angle), phase);
    for (int x = 0; x < side; ++x) {
      const Factor& column = columns[x];
      shape(y, x) = row.envelope * column.envelope *
                    (is_gabor ? (row.wave * column.wave).real() : 1 - row.spread - column.spread);
    }
  }
  return shape / shape.cwiseAbs().maxCoeff();
}

Eigen::Vector4d draw_colour(const FilterStyle& style, const RandomBlock& random) {
  Eigen::Vector4d colour = Eigen::Vector4d::Zero();
  for (int channel = 0; channel < style.channels; ++channel) {
    colour[channel] = bell(random.words[channel]) * style.deviations[channel];
  }
  return colour.isZero(0) ? Eigen::Vector4d::UnitX() : Eigen::Vector4d(colour / colour.cwiseAbs().maxCoeff());
}

std::int8_t tap_of(double share) {
  return static_cast<std::int8_t>(round_within(static_cast<float>(share * kLargestTap), -kLargestTap, kLargestTap));
}

}  // namespace

int FilterStyle::taps() const { return kPatchPixels * lanes_for(channels); }

void draw_filters(const FilterStyle& style, const Draws& draws, std::span<std::int8_t> taps) {
  const int lanes = lanes_for(style.channels);
  auto tap = taps.begin();
  for (int filter = 0; tap != taps.end(); ++filter) {
    const Shape shape = draw_shape(style.side, draws.at(filter, 0), draws.at(filter, 1));
    const Eigen::Vector4d colour = draw_colour(style, draws.at(filter, 2));
    for (int pixel = 0; pixel < kPatchPixels; ++pixel) {
      for (int lane = 0; lane < lanes; ++lane)
        *tap++ = tap_of(shape(pixel / kPatchSide, pixel % kPatchSide) * colour[lane]);
    }
  }
}

void find_duals(std::span<const std::int8_t> taps, int lanes, int stride, std::span<std::int8_t> duals,
                std::span<float> weights) {
  const auto filters = static_cast<int>(weights.size());
  const int values = kPatchPixels * lanes;
  // A column for each filter.
  Eigen::MatrixXf bank = Eigen::MatrixX<std::int8_t>::Map(taps.data(), values, filters).cast<float>();
  const Eigen::VectorXf lengths = bank.colwise().norm();
  bank *= lengths.cwiseInverse().asDiagonal();
  Eigen::MatrixXf overlaps = Eigen::MatrixXf::Identity(filters, filters) * kRegularisation;
  overlaps.selfadjointView<Eigen::Lower>().rankUpdate(bank.transpose());
  const Eigen::MatrixXf inverse = overlaps.llt().solve(Eigen::MatrixXf::Identity(filters, filters));
  const Eigen::MatrixXf dual = bank * ((1 + kRegularisation) * inverse);

  const Eigen::VectorXf peaks = dual.cwiseAbs().colwise().maxCoeff();
  const Eigen::VectorXf scales = peaks.cwiseInverse();
  Eigen::VectorXf::Map(weights.data(), filters) = peaks.cwiseQuotient(lengths) / kCorrectionUnit;
  for (int value = 0; value < values; ++value) {
    const Point pixel{value / lanes % kPatchSide, value / lanes / kPatchSide};
    std::int8_t* out = &duals[dual_index(pixel, value % lanes, 0, stride, lanes, filters)];
    for (int filter = 0; filter < filters; ++filter) out[filter] = tap_of(dual(value, filter) * scales[filter]);
  }
}

float unit_gain(int filter_side, int stride) {
  return static_cast<float>(stride * stride) / static_cast<float>(filter_side * filter_side) * kCorrectionUnit /
         kLargestTap;
}

}  // namespace julesz
