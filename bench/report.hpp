#pragma once

#include <nlohmann/json.hpp>

#include "bench/measurement.hpp"

namespace julesz::bench {

/// Prints each result as it comes, and keeps all of them as JSON.
class Report {
 public:
  explicit Report(const std::vector<Bench>& benches);

  /// `on_cpu` is what the speed-up and the agreement refer to.
  void add(const Workload& workload, const Bench& bench, const Measurement& result,
           const std::optional<Measurement>& on_cpu);

  [[nodiscard]] bool all_agree() const { return all_agree_; }
  [[nodiscard]] const nlohmann::ordered_json& json() const { return json_; }

 private:
  nlohmann::ordered_json json_;
  bool all_agree_ = true;
};

}  // namespace julesz::bench
