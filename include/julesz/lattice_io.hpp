// A lattice run's checkpoints, series, pictures and plots, in the library julesz::io.
#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "julesz/lattice.hpp"
#include "julesz/plot.hpp"

namespace julesz {

/// In the order of each enumeration, as the command line and checkpoints spell them.
inline constexpr std::array<std::string_view, 2> kSpinModelNames = {"ising", "potts"};
inline constexpr std::array<std::string_view, 2> kEdgesNames = {"periodic", "open"};
inline constexpr std::array<std::string_view, 2> kLatticeSamplerNames = {"gibbs", "sw"};
inline constexpr std::array<std::string_view, 3> kLatticeStartNames = {"up", "random", "ordered"};

/// The model and its lattice in words, as in "Potts model, q = 3, 64x64, periodic".
std::string describe_model(const LatticeOptions& options);

/// Writes as `write_file` does, straight from the run's own memory. Equal runs give equal files.
void save_checkpoint(const std::filesystem::path& path, const LatticeRun& run);

/// Throws InvalidArgument, naming the file and the cause, or OutOfMemory.
LatticeRun load_checkpoint(const std::filesystem::path& path);

/// Writes as `write_file` does: CSV, with a row for each measurement of each lattice.
void write_series(const std::filesystem::path& path, const LatticeRun& run, const std::atomic<bool>* cancel = nullptr);

enum class LatticePicture : std::uint8_t { kLabels, kClusters };

/// Checks, before a run, that its picture can be drawn and stored at `path`. Returns the pixel format to draw in:
/// grey for PGM and for Ising's labels, and otherwise RGB. Throws InvalidArgument or OutOfMemory.
PixelFormat plan_picture(const std::filesystem::path& path, const LatticeOptions& options, LatticePicture picture);

/// A pixel for each site, in 8-bit grey or RGB. In grey, label 0 is white and the last label black. Several lattices
/// make a sheet, in reading order. Both throw InvalidArgument or OutOfMemory.
Image draw_labels(const LatticeRun& run, PixelFormat format);
Image draw_clusters(Context& context, const LatticeRun& run, PixelFormat format);

enum class ScanAxis : std::uint8_t { kBeta, kTemperature };

/// With several betas, each estimate against the exact curve. With one, the time series and its autocorrelation.
/// The runs, one or more, differ only in their sampler. Throws InvalidArgument.
Figure plot_runs(std::span<const LatticeRun> runs, ScanAxis axis = ScanAxis::kBeta);

}  // namespace julesz
