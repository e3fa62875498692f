// A few table look-ups for each patch, which wider vectors would not speed up.
#include "kernels/phases/rule.hpp"

namespace julesz {

constexpr int kPhasesPerTask = 1 << 12;

void AppendPhases::run(const Workers& workers) const {
  workers.for_each_range(sample.count, kPhasesPerTask, [this](int begin, int end) {
    const AppendPhases append = *this;
    for (int item = begin; item < end; ++item) append_phases(append, item);
  });
}

void AlignLabels::run(const Workers& workers) const {
  const int columns = patches.grid.across.cells;
  workers.for_each_range(patches.grid.down.cells, ceil_div(kPhasesPerTask, columns), [&](int begin, int end) {
    const AlignLabels align = *this;
    for (int row = begin; row < end; ++row) {
      for (int column = 0; column < columns; ++column) align_label(align, column, row);
    }
  });
}

}  // namespace julesz
