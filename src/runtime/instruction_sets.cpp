#include "runtime/instruction_sets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <array>

#include "julesz/devices.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

struct InstructionSet {
  std::string_view name;
  std::int64_t target;
};

constexpr std::array<InstructionSet, 5> kInstructionSets = {
    {{"avx512", HWY_AVX3}, {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"neon", HWY_NEON}, {"scalar", HWY_EMU128}}};

bool is_usable(const InstructionSet& set) {
  static const std::int64_t usable = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_EMU128;
  return (usable & set.target) != 0;
}

}  // namespace

std::vector<std::string> list_instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : kInstructionSets) {
    if (is_usable(set)) names.emplace_back(set.name);
  }
  return names;
}

std::int64_t find_instruction_set(std::string_view name) {
  for (const InstructionSet& set : kInstructionSets) {
    if (is_usable(set) && (name == "auto" || name == set.name)) return set.target;
  }
  throw InvalidArgument(fmt::format("instruction set '{}' is not available; this machine has {}", name,
                                    fmt::join(list_instruction_sets(), ", ")));
}

}  // namespace julesz
