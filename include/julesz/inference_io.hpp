// Grid models as folders of .npy files, and plots of solvers' progress, in the library julesz::io.
#pragma once

#include <array>
#include <variant>

#include "julesz/grid_model.hpp"
#include "julesz/npy.hpp"
#include "julesz/plot.hpp"

namespace julesz {

/// The files of a model folder, in the order of `GridModel`'s arrays. The first two are required.
inline constexpr std::array<const char*, 6> kModelFileNames = {
    "unary.npy",       "pairwise.npy",          "weight_right.npy",
    "weight_down.npy", "weight_down_right.npy", "weight_down_left.npy"};

/// A model, and the arrays that it borrows.
template <class Cost>
struct LoadedGridModel {
  GridModel<Cost> model;
  std::array<Array<Cost>, kModelFileNames.size()> arrays;
};

using AnyGridModel = std::variant<LoadedGridModel<std::int32_t>, LoadedGridModel<float>>;

/// The costs are floats if any file holds floats. Every shape is checked before any value is read.
/// Throws as `read_npy` does.
AnyGridModel read_grid_model(const std::filesystem::path& folder, const std::atomic<bool>* cancel = nullptr);

/// Energy against time for runs on one model: the excess over the best bound on a logarithmic scale, and a close view
/// of the energies and bounds themselves. `names` has one for each run.
Figure plot_traces(std::span<const SolveSummary> runs, std::span<const std::string> names);

}  // namespace julesz
