// One channel in floats, for the host's analysis.
#pragma once

#include <Eigen/Core>

#include "julesz/image.hpp"
#include "runtime/workers.hpp"

namespace julesz {

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Size size_of(const Plane& plane) { return {static_cast<int>(plane.cols()), static_cast<int>(plane.rows())}; }

/// In the image's own units.
Plane read_channel(const ImageView& image, int channel);

/// The sums of squares of `side` pixels. Those on the far edges may be smaller.
Plane block_sums(const Plane& plane, int side);

/// Nearly Gaussian, with zeros beyond the edges.
Plane blurred(Plane plane, double deviation);

/// The same, as a mean of the pixels that have weight. Values without weight are not read.
Plane weighted_blur(const Plane& values, const Plane& weights, double deviation);

/// Keeps the values of weight 1, and draws a smooth surface from them through the rest.
Plane filled_in(const Plane& values, const Plane& weights);

/// By linear interpolation, after averaging if the plane shrinks much.
Plane stretched(const Plane& plane, Size size);

}  // namespace julesz
