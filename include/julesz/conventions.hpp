// The names and defaults that the command line and Python share, where the options' structs have none.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace julesz {

/// In the order of `Task` and of `Schedule`.
inline constexpr std::array<std::string_view, 2> kTaskNames = {"map", "marginals"};
inline constexpr std::array<std::string_view, 2> kScheduleNames = {"sweep", "checkerboard"};

inline constexpr int kUsualPottsStates = 3;
inline constexpr std::int64_t kUsualSweeps = 10'000;
constexpr std::int64_t usual_burn_in(std::int64_t sweeps) { return sweeps / 10; }

constexpr int usual_stride(int patch_side) { return std::max(patch_side / 2, 1); }

}  // namespace julesz
