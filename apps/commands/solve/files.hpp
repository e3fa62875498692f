#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "apps/arguments.hpp"
#include "julesz/factor_graph.hpp"
#include "julesz/grid_model.hpp"
#include "julesz/npy.hpp"

namespace julesz::app {

/// How a model's variables are laid out in files.
struct Layout {
  Shape shape;                          ///< (height, width) for a grid, and otherwise (variables,).
  int labels = 0;                       ///< The most that a variable has.
  std::span<const int> labels_of_each;  ///< Empty for a grid.
};

/// The start that `solve` reads, and the results that it writes.
class SolveFiles {
 public:
  /// Throws InvalidArgument if an output cannot be written, or would replace another or one of `inputs`.
  SolveFiles(const GivenOptions& given, std::vector<std::filesystem::path> inputs);

  /// Throws InvalidArgument if an output cannot hold such a model's results.
  void check_layout(const Layout& layout) const;
  /// Empty if none was given.
  [[nodiscard]] std::vector<std::int32_t> read_start(const Layout& layout) const;

  void write(const GridSolution& solution, const Layout& layout) const;
  void write(const GraphSolution& solution, const Layout& layout) const;
  void write_plot(std::span<const SolveSummary> runs, std::span<const std::string> names) const;

 private:
  using OptionalPath = std::optional<std::filesystem::path>;

  OptionalPath start_;
  OptionalPath labels_;
  OptionalPath marginals_;
  OptionalPath mean_;
  OptionalPath plot_;
};

}  // namespace julesz::app
