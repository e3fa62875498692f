// Where an atlas's regular rows lie, and where a texture's should.
#pragma once

#include <vector>

#include "kernels/phases/operations.hpp"
#include "texture/atlas.hpp"
#include "texture/pyramid.hpp"
#include "texture/waves.hpp"

namespace julesz {

/// A `PhaseField` with its drifts, on the host.
struct Phases {
  PhaseField plane;  ///< Without a pointer to the drifts.
  std::vector<Drift> drifts;

  /// `copy` is `drifts`, or a device's copy of them.
  [[nodiscard]] PhaseField field(const Drift* copy) const {
    PhaseField whole = plane;
    whole.drifts = drifts.empty() ? nullptr : copy;
    return whole;
  }
};

/// The level on which an exemplar is some 250 pixels across, whatever its size.
int overview_level(Size exemplar);

class Layout {
 public:
  /// One without rows.
  Layout() = default;
  /// Keeps the first tile's waves if every tile has them.
  Layout(const Workers& workers, const Atlas& atlas, const Pyramid& pyramid);

  [[nodiscard]] int waves() const { return static_cast<int>(frequencies_.size()); }
  /// Whether the rows are rigid and make most of the picture, as in one that was drawn.
  [[nodiscard]] bool is_pattern() const { return is_pattern_; }
  [[nodiscard]] std::vector<Rhythm> rhythms() const;
  [[nodiscard]] const Phases& phases() const { return phases_; }

  /// Without its labels and fields. `slack` is a share of the first period; rigid rows get a pixel at most.
  [[nodiscard]] AlignLabels alignment(int level, double slack) const;

  /// Plane waves with a whole number of turns around a torus.
  [[nodiscard]] Phases fitted_to(Size torus) const;

  /// The atlas's own phases, for a canvas that shows `window` of it and may reach past its edges.
  [[nodiscard]] Phases seen_through(const Box& window) const;

  /// The same for a torus of the atlas's size: within `rim` of the edges, the phases bend until they meet.
  [[nodiscard]] Phases closed_up(int rim) const;

 private:
  bool follow_waves(const Workers& workers, const Atlas& atlas, const Layer& layer, int level, std::vector<Wave> found);
  template <class Phase>
  [[nodiscard]] Phases tabulate(Size size, const Phase& phase) const;
  [[nodiscard]] std::uint32_t phase_at(int wave, Point pixel) const;

  Size size_;
  std::vector<Eigen::Vector2d> frequencies_;  ///< In turns for each full-size pixel.
  Phases phases_;
  bool is_rigid_ = false;
  bool is_pattern_ = false;
};

}  // namespace julesz
