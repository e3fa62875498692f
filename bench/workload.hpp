#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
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
  /// Of the output. Devices agree if theirs are equal after two runs.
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
  double least_bytes;            ///< What its passes must read and write, for the share of the hardware's limit.
  bool stays_on_device = false;  ///< Real runs are long and transfer little, so the rate leaves transfers out.
  std::function<std::unique_ptr<Job>()> prepare;
};

inline std::size_t digest_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::vector<Workload> cut_workloads();
std::vector<Workload> kmeans_workloads();
std::vector<Workload> lattice_workloads();
std::vector<Workload> local_workloads();
std::vector<Workload> message_workloads();
std::vector<Workload> pursuit_workloads();
std::vector<Workload> texture_workloads();

}  // namespace julesz::bench
