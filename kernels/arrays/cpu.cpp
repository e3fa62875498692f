// Gathers of any stride, which wider vectors would not speed up.
#include <atomic>

#include "kernels/arrays/rule.hpp"

namespace julesz {

void ConvertArray::run(const Workers& workers) const {
  constexpr int kValuesPerTask = 1 << 16;
  workers.for_each_range(count(), kValuesPerTask, [this](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      if (!convert_value(*this, index)) std::atomic_ref(*misfits).store(1, std::memory_order_relaxed);
    }
  });
}

}  // namespace julesz
