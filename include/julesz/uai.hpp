// The text formats of the UAI inference competitions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "julesz/factor_graph.hpp"

namespace julesz {

enum class UaiKind : std::uint8_t {
  kMarkov,
  kBayes,  ///< Each variable is the last of one factor, which is its conditional distribution.
};

/// Reads either kind of model, with no evidence. Throws InvalidArgument, naming the file and the cause, or OutOfMemory.
FactorGraph read_uai(const std::filesystem::path& path);

/// Reads a count and that many pairs of variable and label, which `solve` checks against the model. Throws as above.
std::vector<ObservedLabel> read_evidence(const std::filesystem::path& path);

/// Each replaces its file whole or not at all. A model's evidence goes in a file of its own.
/// They throw InvalidArgument for a bad path or model, and Error if a write fails.
void write_uai(const std::filesystem::path& path, const FactorGraph& graph, UaiKind kind = UaiKind::kMarkov);
void write_evidence(const std::filesystem::path& path, std::span<const ObservedLabel> evidence);

}  // namespace julesz
