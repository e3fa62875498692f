// Chooses among the copies of a CPU loop that Highway compiles, one for each instruction set.
#pragma once

#include <hwy/targets.h>

#include <cstddef>

#include "runtime/workers.hpp"

namespace julesz {

/// Highway's own choice is global; this one belongs to a context.
inline std::size_t dispatch_index(const Workers& workers) {
  if constexpr ((HWY_TARGETS & (HWY_TARGETS - 1)) == 0) return 0;
  hwy::ChosenTarget target;
  target.Update(workers.instruction_set());
  return target.GetIndex();
}

}  // namespace julesz

/// The copy of `function`, named in a HWY_EXPORT, that `workers` use.
#define JULESZ_DISPATCH(function, workers) HWY_DISPATCH_TABLE(function)[::julesz::dispatch_index(workers)]
