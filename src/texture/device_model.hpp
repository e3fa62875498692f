// A model, and what is demanded of one texture, where the device can read them.
#pragma once

#include <deque>
#include <optional>

#include "runtime/scheduler.hpp"
#include "texture/texton_matcher.hpp"
#include "texture/texture_model.hpp"

namespace julesz {

/// What one canvas must satisfy, besides being like the exemplars.
struct Demands {
  Phases phases;
  /// Values to impose, for the levels from `finest_given` up. They hold at the pixels that are present.
  Pyramid given;
  int finest_given = 0;
  int first_lane = 0;
  int end_lane = kMaxChannels;
  bool starts_as_given = false;  ///< Whether the coarsest level starts with all of those values, and not as noise.
  Point home;                    ///< As in `LabelSearch`, at full size.

  [[nodiscard]] std::int64_t bytes() const;
};

/// What a stage's steps measured, so that another canvas of the same texture can repeat them.
struct StageTables {
  std::deque<MarginalMatcher> marginals;
  std::optional<TextonMatcher> textons;
  bool is_complete = false;

  void clear() {
    marginals.clear();
    textons.reset();
    is_complete = false;
  }
};

class DeviceModel {
 public:
  DeviceModel(Scheduler& scheduler, const TextureModel& host_model);

  const TextureModel& host;

  [[nodiscard]] Canvas exemplar(int level) const;
  [[nodiscard]] Canvas band(int level) const;
  [[nodiscard]] Corners corners(int level) const;
  [[nodiscard]] PatchSample sample(int level, int limit, const StepDraws& random) const;
  [[nodiscard]] PhaseField phases() const { return host.layout.phases().field(drifts_.data()); }

 private:
  struct Level {
    Buffer<std::int16_t> values;
    Buffer<const Label> nearest;
    Buffer<const Label> spread;
  };

  std::vector<Level> levels_;
  std::vector<Buffer<std::int16_t>> bands_;
  Buffer<const Drift> drifts_;
};

class DeviceDemands {
 public:
  DeviceDemands(Scheduler& scheduler, const Demands& host_demands);

  const Demands& host;

  /// Empty on a level where nothing is given.
  [[nodiscard]] std::optional<ImposeValues> imposing(const Canvas& canvas, int level) const;
  [[nodiscard]] PhaseField phases() const { return host.phases.field(drifts_.data()); }

 private:
  struct Level {
    Buffer<std::int16_t> values;
    Buffer<const std::uint8_t> present;
  };

  std::vector<Level> levels_;
  Buffer<const Drift> drifts_;
};

}  // namespace julesz
