#include "texture/texton_dictionary.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/nearest/short_codes.hpp"
#include "kernels/phases/rule.hpp"
#include "kernels/responses/rule.hpp"

namespace julesz {
namespace {

// Codes only rank textons, so a rough subspace from a few patches serves as well as the exact axes.
constexpr int kSubspaceRounds = 3;
constexpr int kSubspacePatches = 256;
// Canvas patches stray beyond the textons, and must not be clipped at once.
constexpr float kLargestCode = 120;
// Short of `kMaxCentreLength` by more than rounding can add.
constexpr float kLongestCode = 400;

/// A column for each patch.
Eigen::MatrixXf read_patches(const Canvas& exemplar, const std::vector<Label>& places) {
  Eigen::MatrixX<std::int16_t> patches(kPatchPixels * exemplar.lanes(), places.size());
  with_lanes(exemplar, [&](auto lanes) {
    for (int column = 0; const Label place : places) {
      read_wrapped_square<lanes, kPatchSide>(exemplar, {place.x, place.y}, patches.col(column++).data());
    }
  });
  return patches.cast<float>();
}

Eigen::MatrixXf leading_axes(const Eigen::MatrixXf& all_patches, int dimensions, const Draws& draws) {
  const Eigen::Index step = ceil_div<Eigen::Index>(all_patches.cols(), kSubspacePatches);
  Eigen::MatrixXf patches = all_patches(Eigen::all, Eigen::seq(0, Eigen::last, step));
  patches.colwise() -= patches.rowwise().mean().eval();
  Eigen::MatrixXf axes(patches.rows(), dimensions);
  for (Eigen::Index i = 0; i < axes.size(); ++i) axes(i) = bell(draws.at(i).words[0]);
  for (int round = 0; round < kSubspaceRounds; ++round) {
    const Eigen::MatrixXf stretched = patches * (patches.transpose() * axes);
    axes = stretched.householderQr().householderQ() * Eigen::MatrixXf::Identity(patches.rows(), dimensions);
  }
  return axes;
}

/// Phases count for as much as a usual patch does. But if a period is a pixel or two, the next levels can put any phase
/// right, and insisting on it would tie each row of the texture to a few of the exemplar's.
float weight_of(const PhaseField& phases, int level) {
  float period = 0;
  for (int wave = 0; wave < phases.waves; ++wave) {
    period = std::max(period, 1 / std::hypot(turns_of(phases.across[wave]), turns_of(phases.down[wave])));
  }
  return std::clamp((std::ldexp(period, -level) - 1.5F) / 2.5F, 0.0F, 1.0F);
}

}  // namespace

TextonDictionary learn_textons(const Canvas& exemplar, const PatchSample& sample, int dimensions, const Draws& draws,
                               const PhaseField& phases, int level) {
  TextonDictionary dictionary;
  for (int item = 0; item < sample.count; ++item) {
    const Point corner = sample.corner(item);
    dictionary.places.push_back(Label::at(corner.x, corner.y));
  }
  const Eigen::MatrixXf patches = read_patches(exemplar, dictionary.places);

  Eigen::MatrixXf axes = leading_axes(patches, dimensions, draws);
  axes.rightCols(2 * phases.waves).setZero();
  axes = (axes * (127 / axes.cwiseAbs().maxCoeff())).array().round();
  dictionary.axes.assign(axes.data(), axes.data() + axes.size());

  const Eigen::MatrixXf responses = axes.transpose() * patches;
  const float radius = weight_of(phases, level) * std::sqrt(responses.colwise().squaredNorm().mean());
  const float longest = std::sqrt(responses.colwise().squaredNorm().maxCoeff() +
                                  1.2F * radius * radius * static_cast<float>(phases.waves));
  dictionary.scale =
      1 / std::max({std::max(responses.cwiseAbs().maxCoeff(), radius) / kLargestCode, longest / kLongestCode, 1.0F});
  dictionary.phase_radius = static_cast<int>(radius * dictionary.scale);

  const int padded = round_up(sample.count, kCentreGroup);
  dictionary.centres.resize(std::int64_t{padded} * dimensions);
  dictionary.keys.resize(padded, kNeverWins);
  for (int texton = 0; texton < sample.count; ++texton) {
    std::int8_t* code = &dictionary.centres[std::int64_t{texton} * dimensions];
    for (int axis = 0; axis < dimensions; ++axis)
      code[axis] = code_of(static_cast<int>(responses(axis, texton)), dictionary.scale);
    write_phases(phases, middle_in_exemplar(dictionary.places[texton], level), dictionary.phase_radius,
                 code + dimensions);
    dictionary.biases.push_back(-0.5F * static_cast<float>(std::inner_product(code, code + dimensions, code, 0)));
    dictionary.keys[texton] = centre_key(dictionary.biases.back(), texton);
  }
  return dictionary;
}

}  // namespace julesz
