#pragma once

#include <Eigen/Core>
#include <span>

#include "texture/material.hpp"

namespace julesz {

/// The coordinates that synthesis works in: the principal axes of all the channels of a material, with the weak ones
/// amplified so that they are matched too, and scaled to fill a canvas's fixed point.
class ColourSpace {
 public:
  /// At least one pixel is `present`.
  ColourSpace(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present,
              int most_axes = kMaxChannels);

  /// Axes along which the material varies, and at least one. Grey saved as RGB has one; opaque alpha adds none.
  [[nodiscard]] int channels() const { return static_cast<int>(forward_.cols()); }
  /// Whether the axes hold all that varies.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  /// Fills `channels()` lanes of `canvas`, from `first_lane` on, with `share` of the encoded pixels, and the lanes
  /// after them with zeros. The canvas is in host memory, and has the maps' size. Pixels that are not present become
  /// zero.
  void encode(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present, const Canvas& canvas,
              int first_lane = 0, double share = 1) const;

  /// From a canvas back to the pixels of one map, or to their best estimate.
  [[nodiscard]] ColourMap decoder(int map) const;

  /// The same for changes of a canvas, which may not take the map beyond its range.
  [[nodiscard]] Retouching retouching(int map) const;

 private:
  struct Bounds {
    Eigen::ArrayXd low;
    Eigen::ArrayXd high;
  };

  template <class Body>
  void for_each_run(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present,
                    const Body& body) const;
  void find_bounds(std::span<const MaterialMap> maps, const Mask& present);
  Eigen::MatrixXd measure_covariance(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present);
  [[nodiscard]] Eigen::VectorXd balance(std::span<const MaterialMap> maps, const Eigen::MatrixXd& covariance) const;
  void centre(Eigen::ArrayXXd& values) const;
  [[nodiscard]] Eigen::ArrayXXd transformed(Eigen::ArrayXXd& values) const;

  std::vector<int> first_channels_ = {0};  ///< Of each map, and then the total.
  Bounds bounds_;                          ///< Values are clamped to these before they are encoded.
  Bounds range_;                           ///< Of the pixels.
  Eigen::VectorXd mean_;                   ///< All of these are in the maps' own units.
  Eigen::MatrixXd forward_;                ///< A row for each channel, and a column for each axis.
  Eigen::MatrixXd backward_;               ///< Likewise.
  bool is_complete_ = true;
};

}  // namespace julesz
