#include "kernels/common/launch.cuh"
#include "kernels/phases/rule.hpp"

namespace julesz {
namespace {

__global__ void append_phases_kernel(const AppendPhases append) {
  if (thread_item() < append.sample.count) append_phases(append, static_cast<int>(thread_item()));
}

__global__ void align_labels_kernel(const AlignLabels align) {
  if (thread_column() < align.patches.grid.across.cells) align_label(align, thread_column(), thread_row());
}

}  // namespace

void AppendPhases::run(Stream stream) const {
  launch(stream, append_phases_kernel, shape_for_items(sample.count), *this);
}

void AlignLabels::run(Stream stream) const {
  launch(stream, align_labels_kernel, shape_for_table(patches.grid.down.cells, patches.grid.across.cells), *this);
}

}  // namespace julesz
