// Brings a caller's array to the type and the order that the solvers read.
#pragma once

#include <cstdint>

#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

enum class Stored : std::uint8_t {
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kHalf,
  kBrainFloat,
  kFloat,
  kDouble,
};

struct ConvertArray {
  static constexpr const char* kName = "arrays.convert";
  static constexpr int kAxes = 3;
  const void* from;
  Stored from_type;
  std::int64_t shape[kAxes];
  std::int64_t strides[kAxes];
  double scale;
  void* to;
  Stored to_type;         ///< kUint8, kInt32, kFloat or kDouble.
  std::int32_t* misfits;  ///< Starts at 0, and becomes 1 if a value does not fit.

  [[nodiscard]] constexpr std::int64_t count() const { return shape[0] * shape[1] * shape[2]; }

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
