#include "texture/texton_dictionary.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/nearest/short_codes.hpp"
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

}  // namespace

TextonDictionary learn_textons(const Canvas& exemplar, int textons, int dimensions, const StepDraws& random) {
  TextonDictionary dictionary;
  const auto sample = PatchSample::at_most(textons, PatchGrid::inside(exemplar), random.draws(Purpose::kTextonSample));
  for (int item = 0; item < sample.count; ++item) {
    const Point corner = sample.corner(item);
    dictionary.places.push_back({static_cast<std::uint16_t>(corner.x), static_cast<std::uint16_t>(corner.y)});
  }
  const Eigen::MatrixXf patches = read_patches(exemplar, dictionary.places);

  Eigen::MatrixXf axes = leading_axes(patches, dimensions, random.draws(Purpose::kTextonAxes));
  axes = (axes * (127 / axes.cwiseAbs().maxCoeff())).array().round();
  dictionary.axes.assign(axes.data(), axes.data() + axes.size());

  const Eigen::MatrixXf responses = axes.transpose() * patches;
  dictionary.scale = 1 / std::max({responses.cwiseAbs().maxCoeff() / kLargestCode,
                                   responses.colwise().norm().maxCoeff() / kLongestCode, 1.0F});
  const int padded = round_up(sample.count, kCentreGroup);
  dictionary.centres.resize(std::int64_t{padded} * dimensions);
  dictionary.keys.resize(padded, kNeverWins);
  auto code = dictionary.centres.begin();
  for (int texton = 0; texton < sample.count; ++texton) {
    int squared_length = 0;
    for (int axis = 0; axis < dimensions; ++axis, ++code) {
      *code = code_of(static_cast<int>(responses(axis, texton)), dictionary.scale);
      squared_length += *code * *code;
    }
    dictionary.biases.push_back(-0.5F * static_cast<float>(squared_length));
    dictionary.keys[texton] = centre_key(dictionary.biases.back(), texton);
  }
  return dictionary;
}

}  // namespace julesz
