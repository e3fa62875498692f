// Finds the regular rows of a picture, as the sharp peaks in the transform of its autocorrelation.
#pragma once

#include <array>
#include <vector>

#include "texture/plane.hpp"

namespace julesz {

/// What can show rows. Mortar between bricks of many colours shows in the roughness, and hardly in the brightness.
struct Features {
  Plane weights;                ///< 1 for the pixels that count.
  std::array<Plane, 2> planes;  ///< Brightness and roughness, each of mean 0 and variance 1, and times the weights.

  Features(const Plane& brightness, const Plane& present);
};

struct Wave {
  Eigen::Vector2d frequency;  ///< Turns for each pixel across, and down.
  int feature = 0;            ///< The plane in which it is clearest.
  double share = 0;           ///< Of that plane's variance.
  bool is_rigid = false;      ///< Whether its rows are straight and evenly spaced throughout.
  double share_of_all = 0;    ///< Of the peaks that the waves account for, in both planes.
};

/// The nearest length, and no greater, that `find_waves` is quick for.
int quick_length(int length);

/// None, one for rows, or two that span a lattice, of which the first is the stronger. A wave that is clearest in the
/// roughness needs a period above `finest_roughness`.
std::vector<Wave> find_waves(const Workers& workers, const Features& features, double finest_roughness);

}  // namespace julesz
