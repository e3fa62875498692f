#include "texture/waves.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "kernels/common/portable.hpp"

namespace julesz {
namespace {

// Below this many turns over the picture, rows cannot be told from a few large features.
constexpr double kFewestTurns = 2.7;
constexpr double kLeastPeakShare = 0.0005;
constexpr double kLeastWaveShare = 0.02;
// A peak's power over the mean around it. Noise passes the first once in 10^7 bins.
constexpr double kLeastSharpness = 18;
constexpr double kSharpnessAlone = 200;
constexpr std::size_t kMostPeaks = 96;
constexpr std::size_t kMostGenerators = 40;

using Spectrum = Eigen::Array<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Its frequency counts turns over the whole picture.
struct Peak : Wave {
  double sharpness = 0;
};

Eigen::ArrayXf hann_window(Eigen::Index length) {
  Eigen::ArrayXf window(length);
  for (int i = 0; i < length; ++i) {
    window[i] = static_cast<float>(std::pow(std::sin(std::numbers::pi * (i + 0.5) / static_cast<double>(length)), 2));
  }
  return window;
}

Spectrum transform_rows_and_transpose(const Workers& workers, const Spectrum& values) {
  constexpr int kRowsPerTask = 64;
  Spectrum transformed(values.rows(), values.cols());
  workers.for_each_range(values.rows(), kRowsPerTask, [&](int begin, int end) {
    Eigen::FFT<float> fft;
    for (int y = begin; y < end; ++y) fft.fwd(&transformed(y, 0), &values(y, 0), values.cols());
  });
  return transformed.transpose();
}

/// For each feature, shares of its variance. The two travel as the parts of one complex picture.
std::array<Plane, 2> power_spectra(const Workers& workers, const Features& features) {
  const auto [width, height] = size_of(features.weights);
  const Plane window = hann_window(height).matrix() * hann_window(width).matrix().transpose();
  Spectrum both(height, width);
  both.real() = features.planes[0] * window;
  both.imag() = features.planes[1] * window;
  both = transform_rows_and_transpose(workers, transform_rows_and_transpose(workers, both));
  std::array<Plane, 2> powers{Plane(height, width), Plane(height, width)};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const std::complex<float> opposite = std::conj(both(y == 0 ? 0 : height - y, x == 0 ? 0 : width - x));
      const std::complex<float> parts[2] = {both(y, x) + opposite, both(y, x) - opposite};
      for (int i = 0; i < 2; ++i)
        powers[i](y, x) = parts[i].real() * parts[i].real() + parts[i].imag() * parts[i].imag();
    }
  }
  for (Plane& power : powers) power = power / std::max(power.sum(), 1e-20F) + 1e-20F;
  return powers;
}

template <int kRadius>
auto around(const Plane& power, int x, int y) {
  Eigen::Array<float, 2 * kRadius + 1, 2 * kRadius + 1> square;
  const auto [width, height] = size_of(power);
  for (int row = 0; row < square.rows(); ++row) {
    for (int column = 0; column < square.cols(); ++column) {
      square(row, column) = power(wrapped(y + row - kRadius, height), wrapped(x + column - kRadius, width));
    }
  }
  return square;
}

/// Exact for one wave under a Hann window.
double offset_of_peak(const Eigen::Array3f& powers) {
  const Eigen::Array3d heights = powers.cast<double>().sqrt();
  return 2 * (heights[2] - heights[0]) / (heights[0] + 2 * heights[1] + heights[2]);
}

/// One straight edge makes a ridge of power through the origin. Rows make peaks, with troughs along that line.
bool stands_out_of_ridge(const Plane& power, int x, int y) {
  const auto [width, height] = size_of(power);
  std::vector<float> along;
  for (const int distance : {-6, -5, -4, -3, -2, 2, 3, 4, 5, 6}) {
    const double scale = 1 + distance / std::hypot(x, y);
    along.push_back(power(wrapped(static_cast<int>(std::lround(y * scale)), height),
                          wrapped(static_cast<int>(std::lround(x * scale)), width)));
  }
  std::ranges::sort(along);
  constexpr float kLeastOverTroughs = 25;
  return power(y, wrapped(x, width)) > kLeastOverTroughs * along[2];
}

void collect_peaks(const Plane& power, int feature, std::vector<Peak>& peaks) {
  const auto [width, height] = size_of(power);
  for (int y = 0; y < height / 2; ++y) {
    for (int x = y == 0 ? 1 : 1 - width / 2; x < width / 2; ++x) {
      // A wave has two peaks, and the window leaves a quarter to a half of each in its highest bin.
      const float top = power(y, wrapped(x, width));
      if (top < kLeastPeakShare / 8 || std::hypot(x, y) < kFewestTurns) continue;
      const Eigen::Array33f near = around<1>(power, x, y);
      if (near.maxCoeff() > top || 2 * near.sum() < kLeastPeakShare) continue;
      auto far = around<6>(power, x, y);
      // The lower quartile lies between the peaks of even a dense lattice. In noise it is this share of the mean.
      constexpr double kQuartileOfNoise = 0.288;
      float* const quartile = far.data() + far.size() / 4;
      std::nth_element(far.data(), quartile, far.data() + far.size());
      const double sharpness = top * kQuartileOfNoise / *quartile;
      if (sharpness < kLeastSharpness || !stands_out_of_ridge(power, x, y)) continue;
      const Eigen::Vector2d turns(x + offset_of_peak(near.row(1)), y + offset_of_peak(near.col(1)));
      peaks.push_back({{turns, feature, 2 * near.sum()}, sharpness});
    }
  }
}

bool is_near(const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
  return std::min((a - b).norm(), (a + b).norm()) < 1.5;
}

/// Strongest first. A peak of both features counts once.
std::vector<Peak> find_peaks(const Workers& workers, const Features& features) {
  std::vector<Peak> all;
  for (int feature = 0; const Plane& power : power_spectra(workers, features)) collect_peaks(power, feature++, all);
  std::ranges::stable_sort(all, std::greater{}, &Peak::share);
  std::vector<Peak> peaks;
  for (const Peak& peak : all) {
    const auto is_same = [&](const Peak& other) { return is_near(other.frequency, peak.frequency); };
    if (peaks.size() < kMostPeaks && std::ranges::none_of(peaks, is_same)) peaks.push_back(peak);
  }
  return peaks;
}

/// How well the whole-number sums of some peaks account for the others.
struct Basis {
  std::vector<Peak> waves;
  int further_peaks = -1;                            ///< That need the last wave.
  std::map<std::pair<int, int>, double> directions;  ///< The share along each line of peaks, by its first one's orders.
  double share = 0;
  double last_share = 0;  ///< Of the peaks that need the last wave. Thin joints spread theirs over many.

  Basis() = default;
  /// `peaks` are in order of frequency.
  Basis(std::vector<Peak> generators, const std::vector<Peak>& peaks) : waves(std::move(generators)) {
    // A second column at right angles makes the matrix square for rows too.
    const Eigen::Vector2d first = waves[0].frequency;
    Eigen::Matrix2d matrix;
    matrix << first, waves.size() == 2 ? waves[1].frequency : Eigen::Vector2d(-first.y(), first.x());
    constexpr double kLeastCellArea = 7;
    if (std::abs(matrix.determinant()) < kLeastCellArea) return;

    // Least squares, from the lowest frequency up: each peak sharpens the basis for the next.
    Eigen::Matrix2d squares = 0.1 * Eigen::Matrix2d::Identity();
    Eigen::Matrix2d products = matrix * squares;
    Eigen::Array2d highest = Eigen::Array2d::Zero();
    for (const Peak& peak : peaks) {
      Eigen::Vector2d orders = (matrix.inverse() * peak.frequency).array().round();
      if (waves.size() == 1) orders[1] = 0;
      const double tolerance = std::min(0.3 + 0.1 * orders.cwiseAbs().sum(), 0.6);
      if ((matrix * orders - peak.frequency).norm() > tolerance) continue;
      const double weight = std::min(peak.sharpness / kSharpnessAlone, 1.0);
      squares += weight * orders * orders.transpose();
      products += weight * peak.frequency * orders.transpose();
      matrix = products * squares.inverse();
      highest = highest.max(orders.array().abs());
      share += peak.share;
      const std::pair whole{static_cast<int>(orders[0]), static_cast<int>(orders[1])};
      const int steps = std::max(std::gcd(whole.first, whole.second), 1) * (whole < std::pair{0, 0} ? -1 : 1);
      directions[{whole.first / steps, whole.second / steps}] += peak.share;
      if (orders[std::ssize(waves) - 1] == 0) continue;
      ++further_peaks;
      last_share += peak.share;
    }
    // A bend would blur the high harmonics away.
    constexpr int kOrderOfRigid = 3;
    for (int index = 0; Peak& wave : waves) {
      wave.frequency = matrix.col(index);
      wave.is_rigid = highest[index++] >= kOrderOfRigid;
    }
  }

  /// One peak alone may be a few ridges that happen to be evenly spaced.
  [[nodiscard]] bool is_convincing() const {
    // A faint pattern is not worth keeping, unless its many peaks show it to be sharp.
    constexpr double kClearShare = 0.15;
    constexpr int kManyPeaks = 5;
    return last_share >= kLeastWaveShare && (share >= kClearShare || further_peaks >= kManyPeaks) &&
           (further_peaks >= std::ssize(waves) || waves.back().sharpness >= kSharpnessAlone);
  }
};

/// The same lattice, from the wave of its strongest rows and the longest that completes it. Rounding any other pair to
/// a torus would tilt those rows.
Basis along_strongest_rows(const Basis& basis, const std::vector<Peak>& peaks) {
  const auto [a, b] =
      std::ranges::max_element(basis.directions, {}, [](const auto& line) { return line.second; })->first;
  // Whole numbers with ad - bc = 1, or -1.
  int c = a == 0 ? 1 : 0;
  while (a != 0 && (1 + b * c) % a != 0) ++c;
  const int d = a == 0 ? 0 : (1 + b * c) / a;
  const Eigen::Vector2d first = a * basis.waves[0].frequency + b * basis.waves[1].frequency;
  Eigen::Vector2d second = c * basis.waves[0].frequency + d * basis.waves[1].frequency;
  second -= std::round(second.dot(first) / first.squaredNorm()) * first;
  const auto wave_at = [&](const Eigen::Vector2d& frequency) {
    const auto seen = std::ranges::find_if(peaks, [&](const Peak& peak) { return is_near(peak.frequency, frequency); });
    return seen == peaks.end() ? Peak{{frequency, 1}} : Peak{{frequency, seen->feature, seen->share}};
  };
  return {{wave_at(first), wave_at(second)}, peaks};
}

}  // namespace

Features::Features(const Plane& brightness, const Plane& present) {
  const Eigen::Index rows = brightness.rows() - 2;
  const Eigen::Index columns = brightness.cols() - 2;
  const auto beside = [&](const Plane& plane, int x, int y) { return plane.block(1 + y, 1 + x, rows, columns); };
  const auto neighbours = [&](const Plane& plane) {
    return beside(plane, -1, 0) + beside(plane, 1, 0) + beside(plane, 0, -1) + beside(plane, 0, 1);
  };
  weights = Plane::Zero(brightness.rows(), brightness.cols());
  planes = {brightness, weights};
  weights.block(1, 1, rows, columns) = (neighbours(present) + beside(present, 0, 0) - 4).max(0);
  // The root keeps a few strong edges from drowning the rest.
  planes[1].block(1, 1, rows, columns) =
      (neighbours(brightness) - 4 * beside(brightness, 0, 0)).unaryExpr([](float step) {
        return std::sqrt(std::abs(step));
      });
  const float count = std::max(weights.sum(), 1.0F);
  for (Plane& plane : planes) {
    plane = (plane - (plane * weights).sum() / count) * weights;
    plane /= std::sqrt(plane.square().sum() / count + 1);
  }
}

int quick_length(int length) {
  for (;; --length) {
    int rest = length;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

std::vector<Wave> find_waves(const Workers& workers, const Features& features, double finest_roughness) {
  std::vector<Peak> peaks = find_peaks(workers, features);
  const Size size = size_of(features.weights);
  const Eigen::Array2d lengths(size.width, size.height);
  const auto is_too_fine = [&](const Peak& peak) {
    return peak.feature == 1 && (peak.frequency.array() / lengths).matrix().norm() * finest_roughness > 1;
  };
  // Equivalent bases differ by a stray peak at most, and the first, of the strongest peaks, is to win.
  constexpr double kClearlyMore = 1.03;
  Basis best;
  const auto consider = [&](std::vector<Peak> generators) {
    Basis basis(std::move(generators), peaks);
    if (basis.is_convincing() && basis.share > kClearlyMore * best.share) best = std::move(basis);
  };
  std::vector<Peak> candidates = peaks;
  std::erase_if(candidates, is_too_fine);
  candidates.resize(std::min(candidates.size(), kMostGenerators));
  std::ranges::stable_sort(peaks, {}, [](const Peak& peak) { return peak.frequency.squaredNorm(); });
  for (const Peak& peak : candidates) consider({peak});
  for (auto first = candidates.begin(); first != candidates.end(); ++first) {
    for (auto second = first + 1; second != candidates.end(); ++second) consider({*first, *second});
  }
  if (best.waves.size() == 2) best = along_strongest_rows(best, peaks);
  std::vector<Wave> waves(best.waves.begin(), best.waves.end());
  for (Wave& wave : waves) {
    wave.frequency.array() /= lengths;
    wave.share_of_all = best.share;
  }
  return waves;
}

}  // namespace julesz
