// Turns a finished canvas, or its labels, into the maps of a texture.
#pragma once

#include <span>
#include <vector>

#include "runtime/scheduler.hpp"
#include "texture/colour_space.hpp"
#include "texture/strips.hpp"

namespace julesz {

class Renderer {
 public:
  /// With `colours`, what marginal steps did to a canvas shows in the maps. Without, they follow its labels alone.
  Renderer(Scheduler& scheduler, std::span<const MaterialMap> maps, const ColourSpace* colours,
           std::span<const MutableImageView> outputs);

  /// Whether a canvas holds the whole of the only map, so that no labels are needed.
  static bool canvas_suffices(std::span<const MaterialMap> maps, const ColourSpace& colours);

  /// What a renderer adds to a plan, when it makes at most `rows` at a time.
  static MemoryPlan plan(const Scheduler& scheduler, std::span<const MaterialMap> maps,
                         std::span<const MutableImageView> outputs, int rows);

  /// Takes other outputs, with the same formats.
  void aim_at(std::span<const MutableImageView> outputs) { outputs_ = outputs; }

  /// Writes those rows of a canvas, which start and end on its cells, to the rows of the texture that they stand for.
  void render(Synthesiser& finished, RowRange rows, RowJump jump = {});
  void render(const LabelGrid& labels, RowRange rows, RowJump jump = {}, const Retouching& retouching = {});

  /// After the last operation, and before the last download.
  [[nodiscard]] Marker& device_end() const { return *device_end_; }

 private:
  template <class Write>
  void write_each(RowRange rows, RowJump jump, const Write& write);

  Scheduler& scheduler_;
  std::span<const MaterialMap> maps_;
  const ColourSpace* colours_;
  std::span<const MutableImageView> outputs_;
  std::vector<Buffer<const std::byte>> exemplars_;
  std::unique_ptr<Marker> device_end_;
};

}  // namespace julesz
