#pragma once

#include <optional>
#include <vector>

#include "bench/workload.hpp"

namespace julesz::bench {

/// A device under test.
struct Bench {
  ContextOptions options;
  Context context;
  bool timed;            ///< False for a simulator, whose times mean nothing.
  double copy_rate = 0;  ///< Bytes a second, if timed.

  explicit Bench(const ContextOptions& context_options);
};

struct Timing {
  RunTime median;
  int runs;
  std::vector<OperationTime> profile;
};

struct Measurement {
  std::size_t digest;
  std::optional<Timing> timing;
};

struct Effort {
  Seconds budget;  ///< Runs repeat until this is spent, within limits on their number.
  bool profile;
};

/// Warms up, and then takes medians.
Measurement measure(Bench& bench, const Workload& workload, const Effort& effort);

}  // namespace julesz::bench
