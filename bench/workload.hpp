#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "julesz/context.hpp"

namespace julesz::bench {

struct RunTime {
  Seconds whole;   ///< The library call, with host work and transfers.
  Seconds device;  ///< From the device's first operation to its last.
};

/// A workload's inputs and outputs, ready to run again and again.
class Job {
 public:
  virtual ~Job() = default;
  virtual RunTime run(Context& context) = 0;
  /// Of the last run's output. Devices agree if theirs are equal.
  [[nodiscard]] virtual std::size_t digest() const = 0;
};

enum class Scale : std::uint8_t {
  kTiny,   ///< Small enough for a simulator.
  kQuick,  ///< Part of `--quick`.
  kFull,
};

struct Workload {
  std::string name;
  Scale scale;
  std::string unit;  ///< What `amount` counts.
  double amount;
  double least_bytes;  ///< What its passes must read and write, for the share of the hardware's limit.
  std::function<std::unique_ptr<Job>()> prepare;
};

std::vector<Workload> texture_workloads();

}  // namespace julesz::bench
